// The nodes of a stack that lead to a goal or to a call of a slot, with the
// edges among them. That is a small part of a graph, and all that can decide
// whether a test gets through the gates before a change.
//
// It grows and shrinks level by level with its stack, so programs that load the
// same libraries search those once.
#ifndef TIA_SELECTOR_GRAPH_ANCESTRY_H
#define TIA_SELECTOR_GRAPH_ANCESTRY_H

#include "selector/graph/Layer.h"
#include "llvm/ADT/BitVector.h"

namespace tia {

struct Stack;

class Ancestry {
public:
  /// Its nodes are numbered from 0. Among those that one level adds, callees
  /// come first.
  using Vertex = uint32_t;
  struct Member {
    NodeId Id;
    /// As in Part. Index holds only for a gate or a slot.
    NodeKind Kind;
    uint32_t Index;
  };

  /// Covers those of Whole's levels that are set in Levels. Earlier goals no
  /// longer count.
  void findIn(const Stack &Whole, const llvm::BitVector &Levels,
              ArrayRef<NodeId> Goals);
  /// Forgets the goals, and all levels but the lowest Count.
  void keepLevels(size_t Count);

  size_t size() const { return Members.size(); }
  ArrayRef<Member> members() const { return Members; }
  /// NoIndex for a node that leads to neither.
  Vertex vertexOf(NodeId Id) const { return Vertices[Id]; }
  const Lists &edges() const { return Targets; }

private:
  struct Edge {
    Vertex From, To;
  };
  struct Extent {
    size_t Members = 0, Edges = 0;
  };
  class Search;

  std::vector<Member> Members;
  std::vector<Edge> Edges;
  /// The same, as findIn last sorted them.
  Lists Targets;
  /// By NodeId.
  std::vector<Vertex> Vertices;
  /// For each level that it has come to, whether that counts, and the extent
  /// after it.
  llvm::BitVector Covered;
  std::vector<Extent> Extents;
};

} // namespace tia

#endif
