// Finds the text that two compilers may read differently.
#ifndef TIA_INDEXER_SCAN_BRANCHES_H
#define TIA_INDEXER_SCAN_BRANCHES_H

#include "support/Basics.h"

namespace tia {

/// From `#if` to its `#endif`, or one line that asks about the compiler.
struct Conditional {
  uint32_t Line = 0;
  bool NamesCompiler = false;
  /// The names in its conditions, and the macros that it defines.
  Strings Asks;
  Strings Defines;
  /// It holds more than comments and settings for warnings.
  bool HasEffect = false;
  /// It can add code, and so an initialiser.
  bool HasCode = false;
  /// It holds more than attributes, and macros for them.
  bool MayCall = false;
  bool IsOneLine = false;
};

std::vector<Conditional> findConditionals(StringRef Text);

struct ScannedFile {
  std::string Path;
  ArrayRef<Conditional> Conditionals;
};

/// How a unit depends on which compiler reads it.
struct Branching {
  /// Of the first branch. Empty if there is none.
  std::string File;
  uint32_t Line = 0;
  /// The files with branches that can add code.
  Strings FilesWithCode;
  /// One compiler's code may call what the other's does not.
  bool MayCall = false;
};

/// Files are all of one unit's. Differing names more macros whose values the
/// compilers disagree on.
Branching findBranching(ArrayRef<ScannedFile> Files, const Strings &Differing);

} // namespace tia

#endif
