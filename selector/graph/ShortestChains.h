// The shortest chain from each node to some goal, by one breadth-first search
// against the edges. It takes every entry of a vtable for called; Walk.h can
// tell better.
#ifndef TIA_SELECTOR_GRAPH_SHORTESTCHAINS_H
#define TIA_SELECTOR_GRAPH_SHORTESTCHAINS_H

#include "selector/graph/ProgramGraph.h"

namespace tia {

/// The graph's edges, each turned round.
AdjacencyLists reverseEdgesOf(const ProgramGraph &Code);

class ShortestChains {
public:
  /// No chain holds one of Barriers, unless that is its goal.
  ShortestChains(const ProgramGraph &Code, const AdjacencyLists &Reversed,
                 ArrayRef<NodeId> Goals, ArrayRef<NodeId> Barriers = {});

  /// From first, the goal last. Empty if From leads to none.
  std::vector<NodeId> from(NodeId From) const;
  bool existsFrom(NodeId From) const { return Next[From] != NoIndex; }

private:
  /// For each node, its neighbour towards a goal, or NoIndex. A goal is its
  /// own.
  std::vector<NodeId> Next;
};

} // namespace tia

#endif
