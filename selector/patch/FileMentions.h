// Finds where the project names the files that a patch may delete.
#ifndef TIA_SELECTOR_PATCH_FILEMENTIONS_H
#define TIA_SELECTOR_PATCH_FILEMENTIONS_H

#include "selector/patch/ProjectText.h"

namespace tia::dead {

enum class MentionKind : uint8_t {
  Include,
  /// An argument in one of CMake's lists of files.
  ListEntry,
  /// A glob that CMake evaluates again in each build.
  Pattern,
  /// One that a patch cannot take out, or that may mean another file.
  Other
};

struct FileMention {
  MentionKind Kind = MentionKind::Other;
  std::string Path;
  LineRange Lines;
  /// The bytes of an entry, within its line.
  size_t Column = 0;
  size_t Size = 0;
  /// For an entry or a pattern, a key of FileMentions::Lists.
  std::string List;
};

struct FileMentions {
  /// By the file that they name.
  llvm::StringMap<std::vector<FileMention>> Of;
  /// The code files of each target and variable.
  llvm::StringMap<Strings> Lists;
};

/// Wanted are portable paths. Comments and documents are passed over.
FileMentions findMentions(const Analysis &Done, const ProjectText &Project,
                          ArrayRef<StringRef> Wanted);

} // namespace tia::dead

#endif
