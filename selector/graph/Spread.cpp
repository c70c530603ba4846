#include "selector/graph/Spread.h"

namespace tia {

class Spread::RankSet {
public:
  explicit RankSet(size_t Ranks) : Words(llvm::divideCeil(Ranks, Width)) {}

  void addIf(Rank Own, bool Holds) {
    Words[Own / Width] |= Mask{Holds} << Own % Width;
  }
  /// Sweeps from the highest rank down until none is left. Visit may add any.
  void drain(auto Visit) {
    for (bool HadAny = true; std::exchange(HadAny, false);)
      for (size_t At = Words.size(); At-- > 0;)
        for (; Words[At]; HadAny = true) {
          unsigned Highest = llvm::Log2_64(Words[At]);
          Words[At] ^= bit(Highest);
          Visit(At * Width + Highest);
        }
  }

private:
  std::vector<Mask> Words;
};

Spread::Spread(const Graph &Code, ArrayRef<NodeId> Goals)
    : Code(Code), Only(&Code.ancestryOf(Goals)), Ids(Only->size()),
      Masks(Only->size()), Gates(Only->size()) {
  for (auto [Own, Member] : llvm::enumerate(Only->members()))
    describe(Own, Member);
}

void Spread::describe(Rank Own, Ancestry::Member As) {
  Ids[Own] = As.Id;
  Gates[Own] = As.Kind == NodeKind::Gate ? As.Index : NoIndex;
  if (As.Kind == NodeKind::Slot)
    Slots[As.Index] = Own;
}

void Spread::addRank(NodeId Id) {
  Ranks[Id] = Ids.size();
  Ids.emplace_back();
  Gates.emplace_back();
  const Part &First = Code.firstPart(Id);
  describe(Ranks[Id], {Id, First.Kind, First.Index});
}

void Spread::rankFrom(NodeId Root) {
  struct Visit {
    NodeId Own;
    /// Positions in Targets.
    size_t First, Next;
  };
  llvm::SmallVector<Visit, 64> Path;
  llvm::SmallVector<NodeId, 256> Targets;
  auto Enter = [&](NodeId Own) {
    Ranks[Own] = Entered;
    Path.push_back({Own, Targets.size(), Targets.size()});
    Code.forEachEdge(Own, [&](NodeId To, bool) { Targets.push_back(To); });
  };
  size_t Known = Edges.size();
  for (Enter(Root); !Path.empty();) {
    if (Visit &Top = Path.back(); Top.Next < Targets.size()) {
      if (NodeId To = Targets[Top.Next++]; Ranks[To] == Unranked)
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
}

void Spread::add(NodeId Id, Mask Tests) {
  if (!Only && Ranks[Id] == Unranked)
    rankFrom(Id);
  if (Rank Own = rankOf(Id); Own != Unranked)
    Masks[Own] |= Tests;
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

ArrayRef<Spread::Rank> Spread::targetsOf(Rank From) const {
  if (Only)
    return Only->edges().of(From);
  return ArrayRef(Edges).slice(Starts[From], Starts[From + 1] - Starts[From]);
}

void Spread::send(Rank From, Mask Tests, Filter Admits, RankSet &Gainers) {
  for (Rank To : targetsOf(From)) {
    Mask Admitted = Admits ? Tests & Admits(Ids[To]) : Tests;
    Gainers.addIf(To, Admitted & ~Masks[To]);
    Masks[To] |= Admitted;
    if (Admitted != Tests)
      Refused[To] |= Tests & ~Admitted;
  }
}

void Spread::run(Filter Admits) {
  Refused.assign(Admits ? Ids.size() : 0, 0);
  // By rank, the tests that have been passed along its edges.
  std::vector<Mask> Sent(Ids.size());
  RankSet Due(Ids.size()), Closed(Ids.size());
  for (auto [Own, Tests] : llvm::enumerate(Masks))
    Due.addIf(Own, Tests);
  for (bool HasMoved = true; std::exchange(HasMoved, false);
       std::swap(Due, Closed))
    Due.drain([&](Rank Own) {
      Mask Tests = leaving(Own);
      if (Tests != Masks[Own])
        Closed.addIf(Own, true);
      if (std::exchange(Sent[Own], Tests) == Tests)
        return;
      HasMoved = true;
      send(Own, Tests, Admits, Due);
    });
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
