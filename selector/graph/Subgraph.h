// A piece of a program's graph: what one binary says about each name that it
// defines or mentions, or what the program adds on top of its binaries.
#ifndef TIA_SELECTOR_GRAPH_SUBGRAPH_H
#define TIA_SELECTOR_GRAPH_SUBGRAPH_H

#include "indexer/record/Record.h"
#include "selector/model/Glob.h"
#include "selector/model/Reason.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVector.h"
#include <deque>
#include <set>

namespace tia {

/// A position among the nodes of a subgraph, or of a program's graph.
using NodeId = uint32_t;
constexpr uint32_t NoIndex = ~uint32_t{0};

/// The same in each graph that has the node. Scope tells apart nodes of one
/// kind and name, and is 0 for a global symbol. Trace maps depend on the value.
inline Hash nodeKey(NodeKind Kind, Hash Name, Hash Scope = 0) {
  if (Kind != NodeKind::Symbol || Scope != 0)
    Name = combine(Name, Scope + static_cast<Hash>(Kind));
  // DenseMap reserves the two largest values.
  return Name >> 1;
}

/// A unit as one binary links it.
struct LinkedUnit {
  const Record *Content = nullptr;
  /// Of its local symbols. It tells apart two compiles of one file.
  Hash Scope = 0;
  Hash Options = 0;

  Hash keyOf(const SymbolOutline &S) const {
    return nodeKey(NodeKind::Symbol, S.Name,
                   S.Link == Linkage::Local ? Scope : 0);
  }
};

/// A name, which stands for all the definitions that it has.
struct Node {
  /// These two may have to decode the names of a unit.
  StringRef name() const {
    return Text.empty() && Unit ? Unit->Content->Symbols[Index].Name : Text;
  }
  const Symbol &definition() const { return Unit->Content->Symbols[Index]; }
  /// Empty unless the definition has a place in the project's sources.
  StringRef file() const {
    return File == NoIndex ? StringRef() : Unit->Content->Files[File].Path;
  }
  bool defines(SymbolKind What) const { return IsDefined && Defines == What; }
  /// Of Definitions in their order, and 0 if there are none.
  Hash hashOfDefinitions() const;

  Hash Key = 0;
  NodeKind Kind = NodeKind::Symbol;
  SymbolKind Defines = SymbolKind::Function;
  /// The worst among its definitions.
  SideEffects Does = SideEffects::Plain;
  /// A record defines it. The definition that is not inline may be weak.
  bool IsDefined : 1 = false;
  bool IsDefinedOutOfLine : 1 = false;
  bool IsLocal : 1 = false;
  /// It is a registration, an initialiser or in a named section, so it can be
  /// reached although nothing in its unit mentions it.
  bool IsEntryPoint : 1 = false;
  /// It holds only within a subgraph.
  bool IsMentioned : 1 = false;
  /// `ignore_symbols:` lists it.
  bool IsIgnored : 1 = false;
  bool Unhashable : 1 = false;
  bool ForeignDefines : 1 = false;
  Traits Named;
  /// One hash for each subgraph that defines it, inline copies aside.
  llvm::SmallVector<Hash, 1> Definitions;
  /// The distinct inline copies. The linker keeps the first.
  llvm::SmallVector<Hash, 1> Copies;
  /// The name of a local symbol, without its scope.
  Hash LocalName = 0;
  /// The first definition, or else a mention. Null if no record has either.
  const LinkedUnit *Unit = nullptr;
  /// A SymbolIndex in Unit, or the SlotCode of a slot or of a vtable's entry.
  uint32_t Index = NoIndex;
  uint32_t File = NoIndex;
  /// The name, if it comes from elsewhere than a record.
  StringRef Text;
};

struct Edge {
  NodeId To : 31 = 0;
  /// It takes a function's address, and does not call it.
  NodeId IsAddress : 1 = false;
  bool operator==(const Edge &) const = default;
};

/// For each node, the edges that leave it.
class AdjacencyLists {
public:
  AdjacencyLists() = default;
  /// Each edge comes with its source. They keep their order.
  AdjacencyLists(size_t Nodes, ArrayRef<std::pair<NodeId, Edge>> All);

  ArrayRef<Edge> operator[](NodeId From) const {
    return {Edges.data() + Starts[From], Edges.data() + Starts[From + 1]};
  }
  size_t countEdges() const { return Edges.size(); }

private:
  std::vector<uint32_t> Starts;
  std::vector<Edge> Edges;
};

/// It points into its binary and into the settings.
struct Subgraph {
  struct StartUpItem {
    NodeId Id = 0;
    /// Its priority, say.
    Hash Detail = 0;
    /// It is an initialiser, which may concern only some variables.
    bool CanBeConfined = false;
    /// Each unit that uses an inline variable has one, and only the first runs.
    bool IsShared = false;
  };
  struct SymbolMarker {
    NodeId From = 0;
    const Marker *Declared = nullptr;
    const Record *Unit = nullptr;
  };

  std::vector<Node> Nodes;
  AdjacencyLists Edges;
  /// Nodes point into these two.
  std::deque<LinkedUnit> Units;
  std::deque<std::string> OwnTexts;

  std::vector<StartUpItem> StartUp;
  std::vector<std::pair<const Registration *, NodeId>> Registrations;
  llvm::MapVector<StringRef, std::vector<NodeId>> Sections;
  std::vector<SymbolMarker> SymbolMarkers;
  std::vector<std::pair<NodeId, Glob>> DeclaredFiles;
  std::vector<NodeId> CompositionRoots;
  /// The functions that tell `assert` or a sanitizer their lines, unless those
  /// are in their hashes or ignored, and the ones that capture such messages.
  std::vector<std::pair<NodeId, Hash>> AssertionLines;
  std::vector<NodeId> MessageReaders;
  /// LinkedUnit::Options of the units that have inline copies.
  std::set<Hash> InlineOptions;
  /// About markers that are malformed or name nothing.
  std::vector<Note> Warnings;
  bool LoadsModules = false;
  bool HasUnhashable = false;
};

/// The functions that give a node add it if it is new.
class SubgraphBuilder {
public:
  NodeId nodeWithKey(NodeKind Kind, Hash Key);
  /// Name must outlive the subgraph, unless it comes from keep.
  NodeId node(NodeKind Kind, StringRef Name, Hash Scope = 0);
  NodeId symbol(StringRef Name);
  NodeId escape(Escape Kind);
  NodeId slot(SlotCode Slot);
  NodeId startUp() { return node(NodeKind::StartUp, "start-up"); }
  NodeId wholeProgram() {
    return node(NodeKind::WholeProgram, "the whole program");
  }
  NodeId moduleCallbacks() {
    return node(NodeKind::Escape, "what the build's modules import");
  }
  NodeId declaredFiles(const Glob &Files, StringRef Name, Hash Scope);
  StringRef keep(std::string Text) {
    return Result->OwnTexts.emplace_back(std::move(Text));
  }

  Node &at(NodeId Id) { return Result->Nodes[Id]; }
  void addEdge(NodeId From, NodeId To, bool IsAddress = false) {
    Edges.emplace_back(From, Edge{To, IsAddress});
  }
  /// The one hash that this subgraph has for the node's definitions.
  Hash &definitionsOf(NodeId Id);
  void define(NodeId Id, Hash Definition);
  /// Adds an edge whose presence and position are part of From's hash.
  void addMember(NodeId From, NodeId To, Hash Detail = 0);

  std::shared_ptr<const Subgraph> finish() &&;

protected:
  void reserve(size_t Nodes);

  std::shared_ptr<Subgraph> Result = std::make_shared<Subgraph>();

private:
  llvm::DenseMap<Hash, NodeId> ByKey;
  std::vector<std::pair<NodeId, Edge>> Edges;
};

/// The glob of a marker about files.
Expected<Glob> globOf(const Marker &Declared);
/// With the marker's text and place.
Note noteAbout(NoteKind Kind, const Marker &Declared, const Record &Unit,
               std::string Object = "");

} // namespace tia

#endif
