// Subgraphs joined as a linker joins objects: nodes with the same key become
// one, which has the definitions of all in load order.
#ifndef TIA_SELECTOR_GRAPH_LINKEDGRAPH_H
#define TIA_SELECTOR_GRAPH_LINKEDGRAPH_H

#include "selector/graph/Subgraph.h"
#include "selector/model/Digest.h"

namespace tia {

/// What a walk asks about each node. The nodes of a large program lie far apart
/// in memory, and these lie together.
struct NodeSummary {
  /// Of its key and all its definitions.
  Digest Content;
  /// For a slot, and for an entry of a vtable.
  SlotCode Slot = AnySlot;
  NodeKind Kind = NodeKind::Symbol;
  /// It has a definition, and `ignore_symbols:` does not list it.
  bool Counts : 1 = false;
  bool IsInline : 1 = false;
  /// It is local, holds no state, and only its own unit's code leads to it.
  bool IsPlainLocal : 1 = false;
  bool Unhashable : 1 = false;
};

class LinkedGraph {
public:
  /// Binaries are in load order.
  explicit LinkedGraph(ArrayRef<std::shared_ptr<const Subgraph>> Binaries);

  size_t size() const { return Nodes.size(); }
  const Node &operator[](NodeId Id) const { return *Nodes[Id].Content; }
  const NodeSummary &summary(NodeId Id) const { return Summaries[Id]; }
  /// An edge may repeat.
  ArrayRef<Edge> edges(NodeId From) const {
    return ArrayRef(Edges).slice(Nodes[From].FirstEdge, Nodes[From].EdgeCount);
  }
  /// NoIndex if there is no such node.
  NodeId find(Hash Key) const;

  struct Piece {
    std::shared_ptr<const Subgraph> Content;
    /// For each of its nodes, the one in this graph.
    ArrayRef<NodeId> Ids;
  };
  /// In the order of their definitions.
  std::vector<Piece> Pieces;

protected:
  /// Starts as a copy of Libraries, with room for Next.
  LinkedGraph(std::shared_ptr<const LinkedGraph> Libraries,
              const Subgraph &Next);

  enum class Position : uint8_t { First, Last };
  void add(std::shared_ptr<const Subgraph> Next, Position At);
  void removeEdge(NodeId From, NodeId To);

private:
  struct Entry {
    /// It lies in a piece, or in Merged if several pieces define the name.
    const Node *Content = nullptr;
    uint32_t FirstEdge = 0, EdgeCount = 0;
  };

  const Node *merge(const Node &First, const Node &Second);
  void addEdges(Entry &From, ArrayRef<Edge> More, ArrayRef<NodeId> Ids);

  /// It has the keys, the merged nodes and the ids that were copied. May be
  /// null.
  std::shared_ptr<const LinkedGraph> Libraries;
  std::vector<Entry> Nodes;
  std::vector<NodeSummary> Summaries;
  std::vector<Edge> Edges;
  llvm::DenseMap<Hash, NodeId> ByKey;
  std::vector<std::unique_ptr<Node>> Merged;
  std::vector<std::vector<NodeId>> PieceIds;
};

} // namespace tia

#endif
