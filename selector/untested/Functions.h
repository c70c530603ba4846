// The functions of a project as people count them: by their place in its own
// sources, so that the instances of a template are one.
#ifndef TIA_SELECTOR_UNTESTED_FUNCTIONS_H
#define TIA_SELECTOR_UNTESTED_FUNCTIONS_H

#include "selector/model/Selection.h"
#include "selector/snapshot/Baseline.h"
#include <set>

namespace tia {

/// A portable path, and the line of a function's name.
using FunctionPlace = std::pair<std::string, uint32_t>;
using FunctionsByPlace = std::map<FunctionPlace, UntestedFunction>;

/// A build may copy a header, and give the tests the copy.
class OriginalFiles {
public:
  explicit OriginalFiles(const Snapshot &Current);
  const std::string &pathOf(const SourceFile &File) const;

private:
  std::map<Hash, const std::string *> ByContent;
};

/// Those of the files that Covers allows, and that are neither vendored,
/// generated nor tests. With a Base, only the new and changed ones.
FunctionsByPlace functionsOf(const Snapshot &Current, const Baseline *Base,
                             const Workspace &Paths,
                             const OriginalFiles &Originals,
                             llvm::function_ref<bool(StringRef)> Covers);

/// Leaves out a lambda whose function is among them, and narrows each of the
/// others to its first edit.
std::vector<UntestedFunction> outermost(FunctionsByPlace Functions,
                                        const Baseline *Base);

} // namespace tia

#endif
