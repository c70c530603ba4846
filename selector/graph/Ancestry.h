// The nodes of a stack that lead to a goal or to a call of a slot, with the
// edges among them. That is a small part of a graph, and all that can decide
// whether a test gets through the gates before a change.
//
// It grows and shrinks level by level with its stack, so programs that load the
// same libraries search those once.
#ifndef TIA_SELECTOR_GRAPH_ANCESTRY_H
#define TIA_SELECTOR_GRAPH_ANCESTRY_H

#include "selector/graph/Layer.h"

namespace tia {

struct Stack;

class Ancestry {
public:
  /// Its nodes are numbered from 0.
  using Vertex = uint32_t;
  struct Member {
    NodeId Id;
    /// As in Part.
    NodeKind Kind;
    uint32_t Index;
  };

  /// Covers all levels of Whole. Earlier goals no longer count.
  void findIn(const Stack &Whole, ArrayRef<NodeId> Goals);
  /// Forgets the goals, and all levels but the lowest Count.
  void keepLevels(size_t Count);

  size_t size() const { return Members.size(); }
  const Member &operator[](Vertex Own) const { return Members[Own]; }
  /// NoIndex for a node that leads to neither.
  Vertex vertexOf(NodeId Id) const { return Vertices[Id]; }
  ArrayRef<Vertex> edgesOf(Vertex From) const { return Targets.of(From); }

private:
  struct Edge {
    Vertex From, To;
  };
  struct Extent {
    size_t Members = 0, Edges = 0;
  };

  void addLevel(const Stack &Whole, size_t Level);
  Vertex include(const Stack &Whole, NodeId Id);
  void addUsers(const Stack &Whole, uint32_t Position, Vertex Used);
  /// For all members from First on, as far as the levels up to Top say.
  void addAncestors(const Stack &Whole, Vertex First, size_t Top);

  std::vector<Member> Members;
  std::vector<Edge> Edges;
  /// The same, as findIn last sorted them.
  Lists Targets;
  /// By NodeId.
  std::vector<Vertex> Vertices;
  /// After each level that it covers.
  std::vector<Extent> Extents;
};

} // namespace tia

#endif
