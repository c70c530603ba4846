// Which nodes of a program differ between its two graphs.
#ifndef TIA_SELECTOR_SELECT_GRAPHDIFF_H
#define TIA_SELECTOR_SELECT_GRAPHDIFF_H

#include "selector/graph/ProgramGraph.h"
#include "selector/model/Selection.h"

namespace tia {

enum class Difference : uint8_t {
  Changed,
  Added,
  /// New, but equivalent to what the program had, or else reachable only
  /// through something that changed.
  AddedCopy,
  Unhashable,
  /// Its unit is compiled with other options.
  Recompiled
};

struct GraphDiff {
  /// In the current graph.
  std::map<NodeId, Difference> Nodes;
  /// Those of Nodes that differ because a library came, went or moved.
  std::map<NodeId, Reason> Relinked;
  /// In the base's graph. Whatever mentioned them has changed.
  std::vector<NodeId> Removed;
  /// Each unit whose options differ, as it was and as it is.
  std::vector<std::pair<const Record *, const Record *>> Recompiled;
};

GraphDiff diffGraphs(const ProgramGraph &Base, const ProgramGraph &Current);

/// As in Step.
bool isMachinery(const Node &N);
/// As in Reason::Subject.
std::string subjectOf(const Node &N);
Step stepFor(const Node &N);
Reason reasonFor(const Node &N, Cause Kind);
Reason reasonFor(const Node &N, Difference What);

} // namespace tia

#endif
