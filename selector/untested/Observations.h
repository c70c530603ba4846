// What stored passes and a trace map have seen each test do on today's code.
#ifndef TIA_SELECTOR_UNTESTED_OBSERVATIONS_H
#define TIA_SELECTOR_UNTESTED_OBSERVATIONS_H

#include "selector/select/Session.h"

namespace tia {

/// How much is known about a run. Each includes the one before.
enum class Sight : uint8_t {
  None,
  /// Which other binaries it uses, from a pass or from `depends:`.
  Binaries,
  Functions
};

struct Observations {
  Sight of(const TestCase &Test) const { return Tests.lookup(&Test); }

  llvm::DenseMap<const TestCase *, Sight> Tests;
  /// The binaries that some test uses whole. The most doubtful sight counts.
  llvm::DenseMap<const Program *, Sight> Used;
  /// With their files, by all tests whose sight is Functions.
  std::set<std::pair<std::string, FunctionId>> Entered;
};

Observations observationsOf(const Session &Active, GraphCache &Graphs);

} // namespace tia

#endif
