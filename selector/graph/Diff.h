// Which nodes of a program differ from the baseline's.
#ifndef TIA_SELECTOR_GRAPH_DIFF_H
#define TIA_SELECTOR_GRAPH_DIFF_H

#include "selector/graph/Graphs.h"

namespace tia {

enum class Difference : uint8_t {
  Changed,
  Added,
  /// New, but equivalent to what the program had, or else reachable only
  /// through something that changed. It selects nothing by itself.
  AddedCopy,
  /// The hasher could not read it.
  Unknown,
  /// Its unit is compiled with other options.
  Options
};

struct NodeChange {
  NodeId Id = 0;
  Difference What = Difference::Changed;
};

struct GraphDiff {
  /// In the present graph.
  std::vector<NodeChange> Changes;
  /// In the baseline's graph. Whatever mentioned them has changed.
  std::vector<NodeId> Removed;
  /// Each unit whose options differ, as it was and as it is.
  std::vector<std::pair<const Record *, const Record *>> Recompiled;
};

/// Both come from Maker. Only what their layers do not share is compared.
GraphDiff diffGraphs(const Graph &Before, const Graph &Now, Graphs &Maker);

} // namespace tia

#endif
