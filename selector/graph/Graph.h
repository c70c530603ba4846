// What depends on what inside one program.
//
// A node is a name: it stands for all the definitions that the name has in the
// program. An edge is any mention. A few more nodes stand for what is not a
// symbol, such as start-up, a test, or the ability to open files.
//
// A graph copies nothing. It is some of the layers of a stack, and the others
// show in nothing but its ids and their limit.
#ifndef TIA_SELECTOR_GRAPH_GRAPH_H
#define TIA_SELECTOR_GRAPH_GRAPH_H

#include "selector/graph/Stack.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

/// All the parts of one node, taken together. See Part for the fields.
struct Node {
  /// These two may have to decode the names of a unit.
  StringRef name() const { return Unit ? Unit->Symbols[Index].Name : Text; }
  const Symbol *definition() const {
    return IsDefined ? &Unit->Symbols[Index] : nullptr;
  }
  bool defines(SymbolKind What) const { return IsDefined && Defines == What; }

  NodeKind Kind = NodeKind::Symbol;
  Hash Key = 0;
  Hash Definitions = 0;
  /// The distinct inline copies. The linker keeps the first.
  llvm::SmallVector<Hash, 1> Copies;
  Hash LocalName = 0;
  const Record *Unit = nullptr;
  /// As in Layer::UnitScope.
  Hash Scope = 0;
  SymbolIndex Index = 0;
  StringRef Text;
  /// Empty unless the definition has a place in the project's sources.
  StringRef File;
  Traits Named;
  SymbolKind Defines = SymbolKind::Function;
  SideEffects Does = SideEffects::Plain;
  bool IsDefined = false;
  bool IsLocal = false;
  bool IsMentioned = false;
  bool Unhashable = false;
  bool ForeignDefines = false;
};

class Graph {
public:
  using Level = Stack::Level;

  /// Binaries are in link order.
  Graph(Stacks &Shared, ArrayRef<SharedLayer> Binaries);
  /// Two graphs that stack their common layers once. Only one thread at a time
  /// may use them.
  static std::pair<Graph, Graph> pairOf(Stacks &Shared,
                                        ArrayRef<SharedLayer> First,
                                        ArrayRef<SharedLayer> Second);
  Graph(Graph &&) noexcept = default;
  /// Adds a layer of the program's own.
  void add(Layer Next);

  /// All ids are below it, but not each number below it is an id.
  size_t size() const { return Whole->Places.size(); }
  /// The binaries in link order, and then what was added.
  ArrayRef<Level> levels() const { return Ordered; }
  NodeId idOf(const Level &In, PartId Id) const {
    return Whole->Places[In.First + Id].Id;
  }
  /// NoIndex if there is no such node.
  NodeId find(Hash Key) const {
    NodeId Id = Whole->Ids.find(Key);
    return Id == NoIndex || lowestOwn(Id) == NoIndex ? NoIndex : Id;
  }
  /// For each symbol of the unit, in order.
  std::vector<NodeId> idsOf(const Layer::UnitScope &In,
                            const Outline &Shape) const;

  Node operator[](NodeId Id) const;
  /// It is enough for the kind, the key and a slot's code.
  const Part &firstPart(NodeId Id) const {
    return Whole->partAt(lowestOwn(Id));
  }

  void forEachNode(auto Visit) const {
    for (uint32_t At = 0; At < size(); ++At)
      if (NodeId Id = Whole->Places[At].Id; isOwn(At) && lowestOwn(Id) == At)
        Visit(Id);
  }
  /// Visit also gets whether the edge only takes an address. Both may repeat.
  void forEachEdge(NodeId Id, auto Visit) const {
    forEachPart(Id, [&](const Level &In, PartId Own) {
      for (uint32_t To : In.Content->Edges.of(Own))
        Visit(idOf(In, To & ~Layer::AddressOnly),
              (To & Layer::AddressOnly) != 0);
    });
  }
  /// Where the edges lead, as their own layers describe it. That is quicker to
  /// reach than a first part.
  void forEachMention(NodeId Id, auto Visit) const {
    forEachPart(Id, [&](const Level &In, PartId Own) {
      for (uint32_t To : In.Content->Edges.of(Own))
        Visit(In.Content->Parts[To & ~Layer::AddressOnly]);
    });
  }
  void forEachUser(NodeId Id, auto Visit) const {
    forEachPart(Id, [&](const Level &In, PartId Own) {
      for (PartId From : In.Content->Users.of(Own))
        Visit(idOf(In, From));
    });
  }
  /// Adds to Seen, which has an entry for each id, all that From leads to.
  /// Gives the nodes that are new in it.
  std::vector<NodeId> extend(NodeId From, std::vector<bool> &Seen) const;
  /// It holds until the next call, to either graph of a pair.
  const Ancestry &ancestryOf(ArrayRef<NodeId> Goals) const {
    Whole->Ancestors.findIn(*Whole, IsOwn, Goals);
    return Whole->Ancestors;
  }

  NodeId escape(Escape Kind) const { return Escapes[static_cast<int>(Kind)]; }

  NodeId StartUp = 0;
  NodeId WholeProgram = 0;
  /// By the position in Program::Tests.
  std::vector<NodeId> Tests;
  /// By Escape.
  std::vector<NodeId> Escapes;
  /// Gathered from the layers.
  std::vector<std::pair<NodeId, const Glob *>> FileDeclarations;
  std::vector<NodeId> CompositionRoots;

private:
  /// Own are its levels of Whole, from the bottom.
  Graph(std::shared_ptr<Stack> Whole, ArrayRef<size_t> Own);
  void gather(size_t Index);
  bool isOwn(uint32_t Position) const { return Whole->isIn(IsOwn, Position); }
  /// The position of the node's lowest part in this graph, or NoIndex.
  uint32_t lowestOwn(NodeId Id) const {
    uint32_t Lowest = isOwn(Id) ? Id : NoIndex;
    if (Lowest == NoIndex)
      Whole->forEachPosition(Id, IsOwn, [&](uint32_t At) { Lowest = At; });
    return Lowest;
  }
  /// From the top down.
  void forEachPart(NodeId Id, auto Visit) const {
    Whole->forEachPosition(Id, IsOwn, [&](uint32_t At) {
      const Level &In = Whole->levelOf(At);
      Visit(In, At - In.First);
    });
  }

  std::shared_ptr<Stack> Whole;
  /// By the stack's levels, up to the highest of this graph.
  llvm::BitVector IsOwn;
  std::vector<Level> Ordered;
};

} // namespace tia

#endif
