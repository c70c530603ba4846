// The files that a compile read, the system's own aside.
#ifndef TIA_CLANG_PLUGIN_AST_FILESREAD_H
#define TIA_CLANG_PLUGIN_AST_FILESREAD_H

#include "clang-plugin/SourceFacts.h"
#include "clang/Basic/FileEntry.h"
#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/DenseMap.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace tia {

class FilesRead {
public:
  /// Call this once the whole unit is parsed.
  explicit FilesRead(clang::CompilerInstance &Compiler);

  /// Nothing for a place in the system's own headers.
  std::optional<Position> positionOf(clang::SourceLocation Place);
  bool isRecorded(clang::SourceLocation Place);
  /// An index into Files.
  std::optional<uint32_t> indexOf(clang::SourceLocation Place);

  /// The main file first, the others sorted.
  std::vector<SourceFile> Files;
  /// What `__FILE__` can expand to.
  Strings FileNames;
  /// The content of each of Files. The compiler owns it.
  std::vector<StringRef> Texts;

private:
  clang::SourceManager &Sources;
  llvm::DenseMap<const clang::FileEntry *, uint32_t> Indices;
};

} // namespace tia

#endif
