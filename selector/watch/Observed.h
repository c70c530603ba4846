// What the processes of one test were seen to do.
#ifndef TIA_SELECTOR_WATCH_OBSERVED_H
#define TIA_SELECTOR_WATCH_OBSERVED_H

#include "indexer/record/Probes.h"
#include <map>
#include <set>

namespace tia {

enum class PathState : uint8_t {
  Missing,
  Present,
  /// The test made it, and its earlier content or absence did not matter.
  Output
};

/// Paths are absolute, and only their last part can be a symbolic link.
struct Observed {
  void add(Observed More);
  void addProbes(Hash Unit, ArrayRef<Probe> More);

  /// Opened or looked for, with the state at the first time.
  std::map<std::string, PathState> Paths;
  std::set<std::string> Listed, Started;
  /// Those of Started that were started more than once.
  std::set<std::string> Restarted;
  ProbesByUnit Units;
  /// Why there may have been more. Empty if this is all.
  std::string Gap;
};

} // namespace tia

#endif
