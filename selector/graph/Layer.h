// A piece of a graph: what one binary says about each name that it defines or
// mentions, or what a program adds on top. Programs that load one library share
// its layer.
#ifndef TIA_SELECTOR_GRAPH_LAYER_H
#define TIA_SELECTOR_GRAPH_LAYER_H

#include "indexer/record/Record.h"
#include "selector/graph/KeyNumbers.h"
#include "selector/model/Glob.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVector.h"
#include <deque>
#include <numeric>

namespace tia {

enum class NodeKind : uint8_t {
  Symbol,
  /// An object or library without a record.
  Foreign,
  /// How one binary was linked.
  Link,
  StartUp,
  /// Start-up, every test's registration and a library's interface.
  WholeProgram,
  Test,
  Escape,
  /// A marker or a `depends:` pattern.
  Declaration,
  /// Whatever can call this slot of a vtable leads here.
  Slot,
  /// Stands between a vtable and a method. It is open to the tests that also
  /// reach its slot.
  Gate
};

/// The same in each graph that has the node. Scope tells apart nodes of one
/// kind and name, and is 0 for a global symbol.
inline Hash nodeKey(NodeKind Kind, Hash Name, Hash Scope = 0) {
  if (Kind != NodeKind::Symbol || Scope != 0)
    Name = combine(Name, Scope + static_cast<Hash>(Kind));
  // DenseMap reserves the two largest values.
  return Name >> 1;
}

/// An index into Layer::Parts.
using PartId = uint32_t;
/// The position of a node's lowest part among the parts of a stack's layers.
using NodeId = uint32_t;

/// One layer's share of a node.
struct Part {
  Hash Key = 0;
  /// Its definitions in link order, inline copies aside. 0 if there are none.
  Hash Definitions = 0;
  /// The first inline copy, or the name of a local symbol.
  Hash Detail = 0;
  /// The first definition or else a mention, by Layer::Units and SymbolIndex.
  /// Without a unit, Index is a SlotCode or a position in Layer::Texts.
  uint32_t Unit = NoIndex;
  uint32_t Index = NoIndex;
  /// NoIndex unless the definition has a place in the project's sources.
  uint32_t File = NoIndex;
  Traits Named;
  NodeKind Kind = NodeKind::Symbol;
  SymbolKind Defines : 3 = SymbolKind::Function;
  /// The worst among its definitions. Those of format 1 count as opaque.
  SideEffects Does : 2 = SideEffects::Plain;
  bool IsDefined : 1 = false;
  bool IsLocal : 1 = false;
  bool IsInline : 1 = false;
  bool IsMentioned : 1 = false;
  bool Unhashable : 1 = false;
  bool ForeignDefines : 1 = false;
};

/// Items that lie in a vector, or in a mapped file.
template <class T> class SharedArray : public ArrayRef<T> {
public:
  SharedArray() = default;
  SharedArray(ArrayRef<T> Items, BufferOwner Owner)
      : ArrayRef<T>(Items), Owner(std::move(Owner)) {}
  static SharedArray of(std::vector<T> Items) {
    auto Kept = std::make_shared<std::vector<T>>(std::move(Items));
    return {*Kept, Kept};
  }

private:
  BufferOwner Owner;
};

/// The list of owner N is Items[Starts[N] .. Starts[N + 1]).
struct Lists {
  ArrayRef<uint32_t> of(uint32_t Owner) const {
    return {Items.data() + Starts[Owner], Items.data() + Starts[Owner + 1]};
  }
  /// Sorts the entries of All into the lists of so many owners.
  void assign(size_t Owners, const auto &All, auto OwnerOf, auto ItemOf) {
    std::vector<uint32_t> Bounds(Owners + 1), Sorted(All.size());
    for (auto Entry : All)
      ++Bounds[OwnerOf(Entry)];
    std::partial_sum(Bounds.begin(), Bounds.end(), Bounds.begin());
    for (auto Entry : llvm::reverse(All))
      Sorted[--Bounds[OwnerOf(Entry)]] = ItemOf(Entry);
    Starts = SharedArray<uint32_t>::of(std::move(Bounds));
    Items = SharedArray<uint32_t>::of(std::move(Sorted));
  }
  SharedArray<uint32_t> Starts, Items;
};

/// LayerCodec.cpp must know each field that layerOf fills in.
struct Layer {
  /// Set in an edge that only takes a function's address.
  static constexpr uint32_t AddressOnly = uint32_t{1} << 31;

  struct UnitScope {
    /// Tells apart two compiles of one file.
    Hash Key = 0;
    const Record *Unit = nullptr;
  };
  struct StartUpItem {
    PartId Id = 0;
    /// Its priority, say.
    Hash Detail = 0;
    /// It is an initialiser, which may concern only some variables.
    bool CanBeConfined = false;
    /// Each unit that uses an inline variable has one, and only the first runs.
    bool IsShared = false;
  };
  struct SymbolMarker {
    PartId From = 0;
    const Marker *Declared = nullptr;
    const Record *Unit = nullptr;
  };

  /// Of its binary. 0 for the layers that a program adds.
  Hash Fingerprint = 0;
  SharedArray<Part> Parts;
  Lists Edges, Users;
  /// The distinct inline copies after the first.
  llvm::DenseMap<PartId, llvm::SmallVector<Hash, 1>> MoreCopies;
  std::vector<UnitScope> Units;
  /// They point into the program, the settings, OwnTexts or the file that holds
  /// Parts.
  std::vector<StringRef> Texts;
  std::deque<std::string> OwnTexts;

  std::vector<StartUpItem> StartUp;
  std::vector<std::pair<const Registration *, PartId>> Registrations;
  llvm::MapVector<StringRef, std::vector<PartId>> Sections;
  std::vector<SymbolMarker> SymbolMarkers;
  std::vector<std::pair<PartId, Glob>> FileDeclarations;
  std::vector<PartId> CompositionRoots, Unhashables, Slots;
  /// Markers that are malformed or name nothing.
  Strings Warnings;
  bool LoadsModules = false;
};

class LayerBuilder {
public:
  PartId part(NodeKind Kind, Hash Key) {
    PartId Id = ByKey.add(Key, Parts.size());
    if (Id == Parts.size())
      Parts.push_back({.Key = Key, .Kind = Kind});
    return Id;
  }
  /// Name must outlive the layer, unless it comes from keep.
  PartId node(NodeKind Kind, StringRef Name, Hash Scope = 0);
  PartId symbol(StringRef Name);
  PartId escape(Escape Kind);
  PartId slot(SlotCode Slot);
  PartId startUp() { return node(NodeKind::StartUp, "start-up"); }
  PartId wholeProgram() {
    return node(NodeKind::WholeProgram, "the whole program");
  }
  PartId moduleCallbacks() {
    return node(NodeKind::Escape, "what the build's modules import");
  }
  PartId fileDeclaration(const Glob &Files, StringRef Name, Hash Scope);
  StringRef keep(std::string Text) {
    return Result.OwnTexts.emplace_back(std::move(Text));
  }

  Part &at(PartId Id) { return Parts[Id]; }
  /// To may have Layer::AddressOnly set.
  void addEdge(PartId From, uint32_t To) { Edges.emplace_back(From, To); }
  void define(PartId Id, Hash Definition);
  /// Adds an edge whose presence and position are part of From's hash.
  void addMember(PartId From, PartId To, Hash Detail = 0);

  Layer finish() &&;

  void reserve(size_t Count);

  Layer Result;

protected:
  KeyNumbers ByKey;
  std::vector<Part> Parts;

private:
  std::vector<std::pair<PartId, uint32_t>> Edges;
};

/// The glob of a marker about files.
Expected<Glob> globOf(const Marker &Declared);
/// The scope of its declaration's node.
Hash scopeOf(const Marker &Declared);
/// For example "src/a.cpp:12".
std::string placeOf(const Marker &Declared, const Record &Unit);

} // namespace tia

#endif
