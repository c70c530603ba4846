// What the products of a build are made from, by its rules alone.
#ifndef TIA_INDEXER_SYSTEMS_INPUTGRAPH_H
#define TIA_INDEXER_SYSTEMS_INPUTGRAPH_H

#include "indexer/systems/BuildRules.h"
#include <set>

namespace tia {

/// Paths are canonical.
class InputGraph {
public:
  /// More holds inputs that the build tool does not know yet, by output.
  InputGraph(const Strings &Products, BuildRules &Rules,
             const llvm::StringMap<Strings> &More = {});

  /// Directly or not, Product included.
  std::set<StringRef> inputsOf(StringRef Product) const;

  /// Has an entry for each product and each input.
  llvm::StringMap<Strings> Direct;
};

} // namespace tia

#endif
