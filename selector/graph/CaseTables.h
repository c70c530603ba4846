// Takes a runner's table of cases out of start-up.
//
//   struct Case Cases[] = {{"parses", testParses}, {"prints", testPrints}};
//
// `main` reaches the table, and through it every case. But the runner follows
// an entry only for that case, so such edges can go.
#ifndef TIA_SELECTOR_GRAPH_CASETABLES_H
#define TIA_SELECTOR_GRAPH_CASETABLES_H

#include "selector/frameworks/Framework.h"
#include "selector/graph/ProgramGraph.h"

namespace tia {

struct CaseTables {
  /// Those of TestRoots::TableEdges that start-up reaches.
  std::vector<std::pair<NodeId, NodeId>> Edges;
  /// For each test, whether its own code gets at a table.
  std::vector<bool> MayRunOthers;
};

/// Code holds only its binaries so far. If the runner restarts itself, watching
/// cannot tell when a case does that. Then Restarts is the node for starting
/// programs, which counts as a table. Else it is NoIndex.
CaseTables findCaseTables(const ProgramGraph &Code, ArrayRef<TestRoots> Tests,
                          NodeId Restarts);

} // namespace tia

#endif
