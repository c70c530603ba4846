// All that leads into a program's code, apart from initialisers: `main`, the
// tests, gathered sections, markers and what modules import.
#ifndef TIA_SELECTOR_GRAPH_ENTRYPOINTS_H
#define TIA_SELECTOR_GRAPH_ENTRYPOINTS_H

#include "selector/graph/ProgramGraph.h"

namespace tia {

struct EntryPoints {
  std::shared_ptr<const Subgraph> Content;
  /// Nodes of Content, as ProgramGraph describes them.
  NodeId StartUp = 0, WholeProgram = 0, EverySlot = 0;
  std::vector<NodeId> Escapes, Tests;
  /// Edges of Code that the tests replace. See CaseTables.h.
  std::vector<std::pair<NodeId, NodeId>> TableEdges;
};

/// Code holds only the binaries of Subject so far.
EntryPoints entryPointsOf(const ProgramGraph &Code, const Program &Subject,
                          const Snapshot &State, const Settings &Config);

} // namespace tia

#endif
