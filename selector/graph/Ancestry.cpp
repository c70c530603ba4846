#include "selector/graph/Ancestry.h"
#include "selector/graph/Stack.h"

namespace tia {

/// Finds the members that one level or the goals add, depth first. Until it
/// ends, their edges hold NodeIds.
class Ancestry::Search {
public:
  Search(Ancestry &Found, const Stack &Whole)
      : Found(Found), Whole(Whole), Known{Found.size(), Found.Edges.size()} {}

  void addLevel(const Stack::Level &In) {
    for (uint32_t At = In.First; At < In.First + In.Content->Parts.size(); ++At)
      if (Found.Vertices[Whole.Places[At].Id] != NoIndex)
        addUsers(At);
    for (PartId Slot : In.Content->Slots)
      add(Whole.Places[In.First + Slot].Id);
  }
  void add(NodeId Id) {
    if (Found.Vertices[Id] == NoIndex)
      Work.push_back({Id});
  }

  Extent finish() {
    while (!Work.empty())
      if (auto [Id, IsEntered] = Work.pop_back_val(); IsEntered)
        Found.Members.push_back({Id});
      else if (Found.Vertices[Id] == NoIndex)
        enter(Id);
    auto New = llvm::MutableArrayRef(Found.Members).drop_front(Known.Members);
    std::ranges::reverse(New);
    for (auto [Position, Own] : llvm::enumerate(New)) {
      Found.Vertices[Own.Id] = Known.Members + Position;
      // Any layer will do, since a key fixes the kind and the slot.
      Own = {Own.Id, Whole.partAt(Own.Id).Kind, Whole.partAt(Own.Id).Index};
    }
    for (Edge &Own : llvm::drop_begin(Found.Edges, Known.Edges))
      Own = {Found.Vertices[Own.From], Found.Vertices[Own.To]};
    return {Found.size(), Found.Edges.size()};
  }

private:
  struct Task {
    NodeId Id;
    /// All its users are members by the time that it comes up again.
    bool IsEntered = false;
  };

  void enter(NodeId Id) {
    Found.Vertices[Id] = Known.Members;
    Work.push_back({Id, true});
    Whole.forEachPosition(Id, Found.Covered,
                          [&](uint32_t At) { addUsers(At); });
  }

  void addUsers(uint32_t Position) {
    const auto &[First, Content] = Whole.levelOf(Position);
    for (PartId Own : Content->Users.of(Position - First)) {
      NodeId User = Whole.Places[First + Own].Id;
      Found.Edges.push_back({User, Whole.Places[Position].Id});
      add(User);
    }
  }

  Ancestry &Found;
  const Stack &Whole;
  const Extent Known;
  llvm::SmallVector<Task, 0> Work;
};

void Ancestry::findIn(const Stack &Whole, const llvm::BitVector &Levels,
                      ArrayRef<NodeId> Goals) {
  size_t Kept = 0;
  while (Kept < std::min(Covered.size(), Levels.size()) &&
         Covered[Kept] == Levels[Kept])
    ++Kept;
  keepLevels(Kept);
  Vertices.resize(Whole.Places.size(), NoIndex);
  for (size_t Level = Kept; Level < Levels.size(); ++Level) {
    Covered.push_back(Levels[Level]);
    Search More(*this, Whole);
    if (Levels[Level])
      More.addLevel(Whole.Levels[Level]);
    Extents.push_back(More.finish());
  }
  Search More(*this, Whole);
  for (NodeId Goal : Goals)
    More.add(Goal);
  More.finish();
  Targets.assign(
      Members.size(), Edges, [](Edge Own) { return Own.From; },
      [](Edge Own) { return Own.To; });
}

void Ancestry::keepLevels(size_t Count) {
  Extents.resize(std::min(Count, Extents.size()));
  Covered.resize(Extents.size());
  Extent Kept = Extents.empty() ? Extent() : Extents.back();
  Edges.resize(Kept.Edges);
  for (; Members.size() > Kept.Members; Members.pop_back())
    Vertices[Members.back().Id] = NoIndex;
}

} // namespace tia
