// What Clang must know about the compiler that it stands in for.
#ifndef TIA_INDEXER_SCAN_TOOLCHAIN_H
#define TIA_INDEXER_SCAN_TOOLCHAIN_H

#include "indexer/scan/Extraction.h"

namespace tia {

struct Toolchain {
  /// For example "GCC 12.2.0".
  std::string Name;
  /// Empty unless it is Clang.
  std::string ClangMajor;
  /// The option for the standard that it follows by default, or empty.
  std::string Standard;
  /// As `-dM -E` prints them.
  std::string Macros;
};

/// Asks each compiler once.
class Toolchains {
public:
  const Toolchain &of(const CompileStep &Step);
  /// What to give the helper for Step.
  ExtractionJob jobFor(const CompileStep &Step,
                       const ExtractionOptions &Options);

  /// The predefined macros that only one of the two has, or with another value.
  const Strings &macrosUnlikeClangs(const CompileStep &Step);

private:
  std::map<Strings, Toolchain> Known;
  std::map<const Toolchain *, Strings> Differences;
};

} // namespace tia

#endif
