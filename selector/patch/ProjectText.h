// The project's files as they are on disk now.
#ifndef TIA_SELECTOR_PATCH_PROJECTTEXT_H
#define TIA_SELECTOR_PATCH_PROJECTTEXT_H

#include "selector/patch/Patch.h"
#include "selector/patch/Statements.h"
#include "llvm/ADT/DenseSet.h"

namespace tia::dead {

struct ParsedFile {
  std::string Bytes;
  SourceText Text;
  std::vector<Statement> Statements;
};

/// All paths are portable.
class ProjectText {
public:
  explicit ProjectText(const Analysis &Done);

  const ParsedFile &parsed(StringRef Path);
  const ParsedFile &parsed(uint32_t File) {
    return parsed(Done.Graph.Files[File].Path);
  }
  /// Nothing if a patch may change the file.
  std::optional<Obstacle> whyUntouchable(StringRef Path);
  bool isTracked(StringRef Path) const {
    return !Done.Builds.Paths.UsesGit || Tracked.contains(Path);
  }

  Macros Defined;
  /// Those with the word `friend`, as indices into UseGraph::Files.
  llvm::DenseSet<uint32_t> FilesWithFriends;

private:
  std::optional<Obstacle> examine(StringRef Path);

  const Analysis &Done;
  llvm::StringMap<ParsedFile> Files;
  llvm::StringMap<std::optional<Obstacle>> Verdicts;
  llvm::StringSet<> Tracked;
  /// The links that the build reads, and their targets.
  llvm::StringSet<> Linked;
  /// The hash of the text that each file was compiled from. 0 if units differ.
  llvm::StringMap<Hash> Compiled;
};

} // namespace tia::dead

#endif
