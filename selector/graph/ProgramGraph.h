// What depends on what inside one program.
//
// A node is a name: it stands for all the definitions that the name has in the
// program. An edge is any mention. A few more nodes stand for what is not a
// symbol, such as start-up, a test, or the ability to open files.
//
// The graph is made as a linker makes a program: the subgraphs of its binaries
// come in load order, and nodes with the same key become one.
#ifndef TIA_SELECTOR_GRAPH_PROGRAMGRAPH_H
#define TIA_SELECTOR_GRAPH_PROGRAMGRAPH_H

#include "selector/graph/Subgraph.h"
#include "selector/model/Settings.h"
#include "selector/model/Snapshot.h"

namespace tia {

enum class StartUpView : uint8_t {
  /// Every initialiser belongs to every test.
  Whole,
  /// See Initializers.h.
  Confined
};

/// The best view of Current, and of any state that is compared with it.
inline StartUpView finestView(const Program &Current) {
  return Current.StartsCleanly ? StartUpView::Confined : StartUpView::Whole;
}

/// Whether Other is a shared library that Host would get only by `dlopen`.
bool isModuleOf(const Program &Host, const Program &Other);

class ProgramGraph {
public:
  /// Binaries are those of Subject, which is in State. The graph points into
  /// State and Config.
  ProgramGraph(ArrayRef<std::shared_ptr<const Subgraph>> Binaries,
               const Program &Subject, const Snapshot &State,
               const Settings &Config, StartUpView View);
  ProgramGraph(ProgramGraph &&) noexcept = default;

  size_t size() const { return Nodes.size(); }
  const Node &operator[](NodeId Id) const { return *Nodes[Id].Content; }
  /// An edge may repeat.
  ArrayRef<Edge> edges(NodeId From) const {
    return ArrayRef(Edges).slice(Nodes[From].FirstEdge, Nodes[From].EdgeCount);
  }
  /// NoIndex if there is no such node.
  NodeId find(Hash Key) const {
    auto Known = ByKey.find(Key);
    return Known == ByKey.end() ? NoIndex : Known->second;
  }
  NodeId escape(Escape Kind) const { return Escapes[static_cast<int>(Kind)]; }
  /// Adds to Seen, which has an entry for each node, all that From leads to.
  /// Gives the nodes that are new in it.
  std::vector<NodeId> mark(NodeId From, std::vector<bool> &Seen) const;
  /// Calls Visit with each symbol that the unit defines, and with its node.
  void forEachDefinition(
      const LinkedUnit &Unit,
      llvm::function_ref<void(SymbolIndex, const SymbolOutline &, NodeId)>
          Visit) const;

  struct Piece {
    std::shared_ptr<const Subgraph> Content;
    /// For each of its nodes, the one of the program.
    std::vector<NodeId> Ids;
  };
  /// The binaries in load order, and then what the program adds.
  std::vector<Piece> Pieces;
  std::vector<const LinkedUnit *> Units;

  NodeId StartUp = 0;
  NodeId WholeProgram = 0;
  /// Whatever reaches it may call every virtual method.
  NodeId EverySlot = 0;
  /// By the position in Program::Tests.
  std::vector<NodeId> Tests;
  std::map<NodeId, const Glob *> DeclaredFiles;
  std::vector<NodeId> CompositionRoots;

private:
  struct Entry {
    /// It lies in a piece, or in Merged if several pieces define the name.
    const Node *Content = nullptr;
    uint32_t FirstEdge = 0, EdgeCount = 0;
  };

  void add(std::shared_ptr<const Subgraph> Next);
  void merge(const Node *&Known, const Node &More);
  void addEdges(Entry &From, ArrayRef<Edge> More, ArrayRef<NodeId> Ids);

  std::vector<Entry> Nodes;
  std::vector<Edge> Edges;
  std::vector<std::unique_ptr<Node>> Merged;
  llvm::DenseMap<Hash, NodeId> ByKey;
  /// By Escape.
  std::vector<NodeId> Escapes;
};

} // namespace tia

#endif
