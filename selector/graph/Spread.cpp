#include "selector/graph/Spread.h"

namespace tia {

Spread::Spread(const Graph &Code, ArrayRef<NodeId> Goals)
    : Code(Code), Only(&Code.ancestryOf(Goals)), Ranks(Only->size(), Unranked) {
  for (std::vector<uint32_t> *ByRank : {&Ids, &Starts, &Gates, &Edges})
    ByRank->reserve(Only->size());
}

void Spread::addRank(Vertex Own) {
  auto [Id, Kind, Index] = Only
                               ? (*Only)[Own]
                               : Ancestry::Member{Own, Code.firstPart(Own).Kind,
                                                  Code.firstPart(Own).Index};
  if (Kind == NodeKind::Slot)
    Slots[Index] = Ids.size();
  Gates.push_back(Kind == NodeKind::Gate ? Index : NoIndex);
  Ranks[Own] = Ids.size();
  Ids.push_back(Id);
}

void Spread::rankFrom(Vertex Root) {
  struct Visit {
    Vertex Own;
    /// Positions in Targets.
    size_t First, Next;
  };
  llvm::SmallVector<Visit, 64> Path;
  llvm::SmallVector<Vertex, 256> Targets;
  auto Enter = [&](Vertex Own) {
    Ranks[Own] = Entered;
    Path.push_back({Own, Targets.size(), Targets.size()});
    if (Only)
      for (Vertex To : Only->edgesOf(Own))
        Targets.push_back(To);
    else
      Code.forEachEdge(Own, [&](NodeId To, bool) { Targets.push_back(To); });
  };
  size_t Known = Edges.size();
  for (Enter(Root); !Path.empty();) {
    if (Visit &Top = Path.back(); Top.Next < Targets.size()) {
      if (Vertex To = Targets[Top.Next++]; Ranks[To] == Unranked)
        Enter(To);
      continue;
    }
    auto [Own, First, End] = Path.pop_back_val();
    addRank(Own);
    while (Targets.size() > First)
      Edges.push_back(Targets.pop_back_val());
    Starts.push_back(Edges.size());
  }
  for (Rank &To : llvm::drop_begin(Edges, Known))
    To = Ranks[To];
  Masks.resize(Ids.size());
  Sent.resize(Ids.size());
}

void Spread::add(NodeId Id, Mask Tests) {
  Vertex Own = vertexOf(Id);
  if (Own == NoIndex)
    return;
  if (Ranks[Own] == Unranked)
    rankFrom(Own);
  Masks[Ranks[Own]] |= Tests;
}

Spread::Mask Spread::callersOf(SlotCode Slot) const {
  auto Known = Slots.find(Slot);
  return Known == Slots.end() ? 0 : Masks[Known->second];
}

Spread::Mask Spread::leaving(Rank Own) const {
  SlotCode Slot = Gates[Own];
  if (Slot == NoIndex)
    return Masks[Own];
  return Masks[Own] & (callersOf(Slot) | callersOf(withAnySignature(Slot)) |
                       callersOf(AnySlot));
}

void Spread::run(Filter Admits) {
  std::ranges::fill(Sent, 0);
  Refused.assign(Admits ? Ids.size() : 0, 0);
  for (bool HasMoved = true; std::exchange(HasMoved, false);)
    for (auto Own = static_cast<Rank>(Ids.size()); Own-- > 0;) {
      Mask Tests = Masks[Own] == Sent[Own] ? Sent[Own] : leaving(Own);
      if (Tests == Sent[Own])
        continue;
      Sent[Own] = Tests;
      HasMoved = true;
      for (uint32_t I = Starts[Own]; I < Starts[Own + 1]; ++I) {
        Rank To = Edges[I];
        Mask Admitted = Admits ? Tests & Admits(Ids[To]) : Tests;
        Masks[To] |= Admitted;
        if (Admitted != Tests)
          Refused[To] |= Tests & ~Admitted;
      }
    }
}

void Spread::runFrom(ArrayRef<NodeId> Tests) {
  clear();
  for (auto [Position, Id] : llvm::enumerate(Tests))
    add(Id, bit(Position));
  run();
}

void Spread::clear() { std::ranges::fill(Masks, 0); }

std::vector<std::pair<NodeId, Spread::Mask>> Spread::refused() const {
  std::vector<std::pair<NodeId, Mask>> Found;
  for (auto [Own, Tests] : llvm::enumerate(Refused))
    if (Tests & ~Masks[Own])
      Found.emplace_back(Ids[Own], Tests & ~Masks[Own]);
  return Found;
}

std::vector<NodeId> Spread::reached() const {
  std::vector<NodeId> Found;
  for (size_t Own = Ids.size(); Own-- > 0;)
    if (Masks[Own])
      Found.push_back(Ids[Own]);
  return Found;
}

std::vector<NodeId>
Spread::chain(NodeId From, Mask Test,
              llvm::function_ref<bool(NodeId)> IsGoal) const {
  llvm::DenseMap<NodeId, NodeId> Previous = {{From, From}};
  std::vector<NodeId> Work = {From};
  for (size_t Next = 0; Next < Work.size(); ++Next) {
    NodeId Id = Work[Next];
    if (IsGoal(Id)) {
      std::vector<NodeId> Chain = {Id};
      while (Chain.back() != From)
        Chain.push_back(Previous.lookup(Chain.back()));
      std::reverse(Chain.begin(), Chain.end());
      return Chain;
    }
    Code.forEachEdge(Id, [&](NodeId To, bool) {
      if ((through(To) & Test) && Previous.try_emplace(To, Id).second)
        Work.push_back(To);
    });
  }
  return {};
}

} // namespace tia
