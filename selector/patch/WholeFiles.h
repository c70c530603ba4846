// Decides whether a file whose definitions all go can be deleted itself.
#ifndef TIA_SELECTOR_PATCH_WHOLEFILES_H
#define TIA_SELECTOR_PATCH_WHOLEFILES_H

#include "selector/patch/Deletion.h"
#include "selector/patch/FileMentions.h"

namespace tia::dead {

class WholeFiles {
public:
  /// It answers only for the files that go in Plan at this time.
  WholeFiles(const UseGraph &G, ProjectText &Project, const Deletion &Plan,
             const FileMentions &Mentions);

  /// Nothing if it can go, provided that the others of the plan do. Declares
  /// says whether it declares something that stays.
  std::optional<Hindrance> whyKeep(uint32_t File, bool Declares);
  /// Nothing unless it is the last source of one of CMake's lists.
  std::optional<Hindrance> whyListNeeds(uint32_t File) const;

  /// Whether the plan deletes this portable path.
  bool goes(StringRef Path) const;

private:
  bool definesElsewhere(const Record &Unit) const;
  bool servesIncluders(uint32_t File);
  const llvm::StringSet<> &namespacesUsedIn(StringRef Path);

  const UseGraph &G;
  ProjectText &Project;
  const Deletion &Plan;
  const FileMentions &Mentions;
  llvm::DenseMap<uint32_t, std::vector<const Record *>> Readers;
  llvm::StringMap<llvm::StringSet<>> UsedNamespaces;
};

} // namespace tia::dead

#endif
