// What Clang must know about the compiler that it stands in for.
#ifndef TIA_INDEXER_STANDINS_TOOLCHAIN_H
#define TIA_INDEXER_STANDINS_TOOLCHAIN_H

#include "indexer/build/Extraction.h"

namespace tia {

struct Toolchain {
  /// For example "GCC 12.2.0".
  std::string Name;
  /// Empty unless it is Clang.
  std::string ClangMajor;
  /// The option for the standard that it follows by default, or empty.
  std::string Standard;
};

/// Asks each compiler once.
class Toolchains {
public:
  const Toolchain &of(const CompileStep &Step);
  /// What to give the helper for Step.
  ExtractionJob jobFor(const CompileStep &Step,
                       const ExtractionOptions &Options);

private:
  std::map<Strings, Toolchain> Known;
};

} // namespace tia

#endif
