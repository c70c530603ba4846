// Turns the records and foreign objects of one binary into a subgraph.
#ifndef TIA_SELECTOR_GRAPH_BINARYGRAPH_H
#define TIA_SELECTOR_GRAPH_BINARYGRAPH_H

#include "indexer/platform/Build.h"
#include "selector/graph/Subgraph.h"
#include "selector/model/Settings.h"

namespace tia {

/// What a binary's subgraph depends on besides the binary and the settings.
struct BinaryContext {
  /// Exports matter only to a program that can look a symbol up, and a library
  /// may have very many.
  bool HasExports = false;
  /// The arguments of its markers that match a binary of the build.
  Strings DeclaredBinaries;
};

std::shared_ptr<const Subgraph> subgraphOf(const Binary &Code,
                                           const BinaryContext &Context,
                                           const Settings &Config);

/// Equal for binaries that give equal subgraphs in one context, exports aside.
Hash hashOfCode(const Binary &Code);

} // namespace tia

#endif
