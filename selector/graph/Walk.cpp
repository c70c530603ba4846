#include "selector/graph/Walk.h"
#include "llvm/ADT/BitVector.h"

namespace tia {

ArrayRef<Edge> Walk::edgesOf(NodeId Id) const {
  auto Other = Overrides.find(Id);
  return Other == Overrides.end() ? Code.edges(Id) : ArrayRef(Other->second);
}

void Walk::addRank(NodeId Id) {
  const NodeSummary &N = Code.summary(Id);
  Ranks[Id] = Ids.size();
  Ids.push_back(Id);
  NeededSlots.push_back(N.Kind == NodeKind::VtableEntry ? N.Slot : NoIndex);
  if (N.Kind == NodeKind::Slot)
    Slots[N.Slot] = Ranks[Id];
}

void Walk::rankFrom(NodeId Root) {
  struct Visit {
    NodeId Id;
    ArrayRef<Edge> Edges;
    size_t Next = 0;
  };
  std::vector<Visit> Path;
  auto Enter = [&](NodeId Id) {
    Ranks[Id] = Entered;
    Path.push_back({Id, edgesOf(Id)});
  };
  size_t Known = Targets.size();
  for (Enter(Root); !Path.empty();)
    if (Visit &Top = Path.back(); Top.Next == Top.Edges.size()) {
      addRank(Top.Id);
      for (Edge Own : Top.Edges)
        Targets.push_back(Own.To);
      Starts.push_back(Targets.size());
      Path.pop_back();
    } else if (NodeId To = Top.Edges[Top.Next++].To; Ranks[To] == Unranked) {
      Enter(To);
    }
  for (Rank &To : llvm::drop_begin(Targets, Known))
    To = Ranks[To];
  Masks.resize(Ids.size());
}

void Walk::clear() { std::ranges::fill(Masks, 0); }

void Walk::add(NodeId Id, Mask Tests) {
  if (Ranks[Id] == Unranked)
    rankFrom(Id);
  Masks[Ranks[Id]] |= Tests;
}

Walk::Mask Walk::callersOf(SlotCode Slot) const {
  auto Known = Slots.find(Slot);
  return Known == Slots.end() ? 0 : Masks[Known->second];
}

Walk::Mask Walk::leaving(Rank Own) const {
  SlotCode Slot = NeededSlots[Own];
  if (Slot == NoIndex)
    return Masks[Own];
  return Masks[Own] & (callersOf(Slot) | callersOf(withAnySignature(Slot)) |
                       callersOf(AnySlot));
}

void Walk::run(Filter Admits) {
  Refused.assign(Admits ? Ids.size() : 0, 0);
  // By rank, the tests that have been passed along its edges.
  std::vector<Mask> Sent(Ids.size());
  llvm::BitVector Due(Ids.size()), Waiting(Ids.size());
  for (auto [Own, Tests] : llvm::enumerate(Masks))
    Due[Own] = Tests != 0;
  for (bool HasMoved = true; std::exchange(HasMoved, false); Due |= Waiting)
    for (int Own = Due.find_last(); Own >= 0; Own = Due.find_prev(Own)) {
      Due.reset(Own);
      Mask Tests = Masks[Own];
      if (NeededSlots[Own] != NoIndex) {
        Tests = leaving(Own);
        Waiting[Own] = Tests != Masks[Own];
      }
      if (std::exchange(Sent[Own], Tests) == Tests)
        continue;
      HasMoved = true;
      for (Rank To : ArrayRef(Targets).slice(Starts[Own],
                                             Starts[Own + 1] - Starts[Own])) {
        Mask Admitted = Admits ? Tests & Admits(Ids[To]) : Tests;
        if (Admitted & ~Masks[To])
          Due.set(To);
        Masks[To] |= Admitted;
        if (Admitted != Tests)
          Refused[To] |= Tests & ~Admitted;
      }
    }
}

void Walk::runFrom(ArrayRef<NodeId> Roots) {
  clear();
  for (auto [Position, Id] : llvm::enumerate(Roots))
    add(Id, bit(Position));
  run();
}

Walk::Marks Walk::reached() const {
  Marks Found;
  Found.reserve(Ids.size());
  for (size_t Own = Ids.size(); Own-- > 0;)
    if (Masks[Own])
      Found.emplace_back(Ids[Own], Masks[Own]);
  return Found;
}

Walk::Marks Walk::refused() const {
  Marks Found;
  for (size_t Own = Refused.size(); Own-- > 0;)
    if (Mask Tests = Refused[Own] & ~Masks[Own])
      Found.emplace_back(Ids[Own], Tests);
  return Found;
}

std::vector<NodeId> Walk::chain(NodeId From, Mask Test,
                                llvm::function_ref<bool(NodeId)> IsGoal) const {
  llvm::DenseMap<NodeId, NodeId> Previous = {{From, From}};
  std::vector<NodeId> Work = {From};
  for (size_t Next = 0; Next < Work.size(); ++Next) {
    NodeId Id = Work[Next];
    if (IsGoal(Id)) {
      std::vector<NodeId> Chain = {Id};
      while (Chain.back() != From)
        Chain.push_back(Previous.lookup(Chain.back()));
      std::ranges::reverse(Chain);
      return Chain;
    }
    for (Edge Own : edgesOf(Id))
      if (NodeId To = Own.To;
          (through(To) & Test) && Previous.try_emplace(To, Id).second)
        Work.push_back(To);
  }
  return {};
}

TestWalk::TestWalk(const ProgramGraph &Code, EdgeOverrides Overrides)
    : Code(Code), Full(Code, Overrides) {
  if (Code.CompositionRoots.empty())
    return;
  for (NodeId Root : Code.CompositionRoots)
    Overrides[Root].clear();
  Narrow.emplace(Code, std::move(Overrides));
  Narrow->add(Code.EverySlot, 1);
  for (NodeId Test : Code.Tests)
    Narrow->add(Test, 1);
  Narrow->run();
  BeforeRoots.resize(Code.size());
  for (auto [Id, Tests] : Narrow->reached())
    BeforeRoots[Id] = true;
}

Walk::Marks TestWalk::from(ArrayRef<NodeId> Tests) {
  Full.runFrom(Tests);
  Walk::Marks Found = Full.reached();
  if (!Narrow)
    return Found;
  // A call behind a root can still land in a method before it.
  Narrow->clear();
  for (auto [Id, Own] : Found)
    if (NodeKind Kind = Code.summary(Id).Kind;
        Kind == NodeKind::Slot || Kind == NodeKind::Test)
      Narrow->add(Id, Own);
  Narrow->run();
  for (auto &[Id, Own] : Found)
    if (BeforeRoots[Id])
      Own = Narrow->at(Id);
  llvm::erase_if(Found, [](auto Mark) { return !Mark.second; });
  return Found;
}

Walk::Marks TestWalk::allFrom(NodeId Root) {
  Full.clear();
  Full.add(Code.EverySlot, 1);
  Full.add(Root, 1);
  Full.run();
  return Full.reached();
}

} // namespace tia
