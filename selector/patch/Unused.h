// Finds the deletions after which `-Wall -Wextra` would warn: those that take
// the last use from a private field, or from a function or variable with
// internal linkage. Such a thing can be no finding itself because it is known,
// because it is no entity, or because only a guess by name keeps it alive.
#ifndef TIA_SELECTOR_PATCH_UNUSED_H
#define TIA_SELECTOR_PATCH_UNUSED_H

#include "selector/patch/Deletion.h"
#include "llvm/ADT/DenseSet.h"

namespace tia::dead {

class UnusedCheck {
public:
  UnusedCheck(const UseGraph &G, ProjectText &Project, const Deletion &Plan);

  /// Those that must stay for the sake of this entity, by the compiler's
  /// knowledge of its uses.
  std::vector<Spared> lastUsersOf(VertexId Id);
  /// The same for all else, by the words of the text. It also sees that a use
  /// in an `assert` or under an `#if` is missing in other builds.
  std::vector<Spared> lastUsersInText();

private:
  using UsersByWord = llvm::StringMap<std::vector<VertexId>>;

  const Statement *statementOf(VertexId Id);
  bool goes(uint32_t File, uint32_t Index);
  void addWordsOf(VertexId Id, UsersByWord &Users);
  void keepUseOf(const Token &Name, VertexId Class, ArrayRef<VertexId> Lost);
  void checkFile(uint32_t File, ArrayRef<VertexId> Doomed);
  void checkClass(VertexId Id, const Statement &Class);
  std::vector<VertexId> doomedFor(VertexId Id, ArrayRef<Statement> Inner);

  const UseGraph &G;
  ProjectText &Project;
  const Deletion &Plan;
  /// By entity: the entities and loose texts in which the compiler saw it.
  std::vector<std::vector<VertexId>> Users;
  /// By class, at any depth.
  llvm::DenseMap<VertexId, std::vector<VertexId>> Members;
  llvm::StringMap<std::vector<VertexId>> ClassesByWord;
  /// The files and lines of definitions that another file declares.
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> Shared;
  /// By file and index.
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> DoomedStatements;
  std::vector<Spared> Result;
};

} // namespace tia::dead

#endif
