// Finds the nodes that can reach a change.
//
// The walk goes backwards from the changes, breadth first, so one pass serves
// every test and leaves the shortest chain from each. It stops at a composition
// root that has not changed itself. A change that no test reaches except
// through such roots passes them after all, so that it is never left untested.
// It takes every gate for open; Spread.h can tell better.
#ifndef TIA_SELECTOR_GRAPH_WALK_H
#define TIA_SELECTOR_GRAPH_WALK_H

#include "selector/graph/Graph.h"
#include "llvm/ADT/DenseSet.h"

namespace tia {

class Walk {
public:
  Walk(const Graph &Code, ArrayRef<NodeId> Changes);

  bool reaches(NodeId From) const { return Narrow.has(From) || Wide.has(From); }
  /// Whether From would reach a change if there were no composition roots.
  bool isShielded(NodeId From) const {
    return !reaches(From) && Full.has(From);
  }
  /// From first, the change last. From must reach one or be shielded.
  std::vector<NodeId> chain(NodeId From) const;

private:
  /// For each node, its neighbour towards a change. A change is its own.
  struct Steps {
    static constexpr NodeId None = ~NodeId{0};
    bool has(NodeId Id) const { return Id < Next.size() && Next[Id] != None; }
    std::vector<NodeId> Next;
  };
  enum class Roots : uint8_t { Stop, Pass };

  Steps spread(ArrayRef<NodeId> Changes, Roots AtRoots) const;
  std::vector<NodeId> onlyBehindRoots(ArrayRef<NodeId> Changes) const;

  const Graph &Code;
  llvm::DenseSet<NodeId> IsRoot;
  Steps Narrow, Wide, Full;
};

} // namespace tia

#endif
