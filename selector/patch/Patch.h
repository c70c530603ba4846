// Plans the edit that deletes the dead findings.
//
// It deletes whole lines or whole files. In any doubt a finding stays, with all
// that it needs. That may save a file, whose findings must then be cut one by
// one, so the steps repeat until none of them spares anything more.
#ifndef TIA_SELECTOR_PATCH_PATCH_H
#define TIA_SELECTOR_PATCH_PATCH_H

#include "selector/deadcode/Findings.h"

namespace tia::dead {

/// Why a finding or a file stays. The subject is a place, unless a comment says
/// otherwise.
enum class Obstacle : uint8_t {
  SharedLine,
  /// Its text is not plainly one declaration.
  Macro,
  Directive,
  Generated,
  Untracked,
  /// The file differs from the one that was compiled.
  Edited,
  SymbolicLink,
  /// Clang ends a line at a lone CR, and git does not.
  LoneCarriageReturn,
  /// The subject is the name of a finding that stays.
  Needed,
  /// The subject is a name that the compiler would warn of.
  LeavesUnused,
  /// C does not allow it.
  EmptyUnit,

  // These keep a file, though its findings go.
  /// No subject.
  Unlisted,
  Named,
  LastSource,
  Included,
  /// No subject.
  HoldsMore
};

struct Hindrance {
  Obstacle Kind = Obstacle::SharedLine;
  /// A portable path, or a name.
  std::string Subject;
  /// 0 for a whole file.
  uint32_t Line = 0;
  /// For LeavesUnused, the further names.
  Strings Others;
};

struct FileEdit {
  std::string Path;
  /// Each with its end.
  Strings Lines;
  /// For each of Lines, what takes its place. Empty for nothing.
  Strings Replacements;
  bool IsDeleted = false;
  bool IsExecutable = false;
};

struct Patch {
  /// Sorted by path.
  std::vector<FileEdit> Edits;
  size_t Deleted = 0;
  /// They point into the report, and are in its order.
  std::vector<std::pair<const Finding *, Hindrance>> Left;
  /// The files that lose all their definitions and still stay.
  std::vector<std::pair<std::string, Hindrance>> Emptied;
};

Patch planPatch(const Analysis &Done, const Report &Found);

} // namespace tia::dead

#endif
