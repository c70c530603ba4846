// Libraries with which generated code registers its data at start-up:
//
//   qRegisterResourceData(3, tree, names, data);            // from rcc
//   static AddDescriptorsRunner runner(&descriptor_table);  // from protoc
//
// Only the library looks that data up, so it concerns only the library's users.
// Yet every test reaches the library's own node, through its initialisers and
// its copies of the standard templates. So a second node, the registry, stands
// for the library in use. It leads to the initialisers that register with it,
// and only the users lead to it.
#ifndef TIA_SELECTOR_GRAPH_REGISTRIES_H
#define TIA_SELECTOR_GRAPH_REGISTRIES_H

#include "selector/graph/ProgramGraph.h"
#include "llvm/ADT/DenseSet.h"

namespace tia {

/// The name of the registry that Object keeps, or empty.
StringRef registryKeptBy(const ForeignObject &Object);
/// Whether the registry, and not the library's own node, leads to the imports.
/// protobuf opens a file only when asked to, and each `.proto` file is data.
bool leadsToImports(StringRef Registry);

struct Registry {
  /// Whether the library defines the symbol, and no record does.
  bool defines(const ProgramGraph &Code, NodeId Symbol) const;

  NodeId Id = 0;
  /// The functions that add data to it or remove data, and do nothing else.
  llvm::DenseSet<NodeId> Functions;
  /// The foreign objects that make up the library.
  llvm::DenseSet<NodeId> Objects;
  /// For each node, whether it can call the library.
  std::vector<bool> IsUser;
};

/// Code has no edges to initialisers yet.
std::vector<Registry> registriesOf(const ProgramGraph &Code);

} // namespace tia

#endif
