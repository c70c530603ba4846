#include "selector/graph/Ancestry.h"
#include "selector/graph/Stack.h"

namespace tia {

void Ancestry::findIn(const Stack &Whole, ArrayRef<NodeId> Goals) {
  keepLevels(Extents.size());
  Vertices.resize(Whole.Places.size(), NoIndex);
  while (Extents.size() < Whole.Levels.size())
    addLevel(Whole, Extents.size());
  Vertex Known = Members.size();
  for (NodeId Goal : Goals)
    include(Whole, Goal);
  addAncestors(Whole, Known, Whole.Levels.size() - 1);
  Targets.assign(
      Members.size(), Edges, [](Edge Own) { return Own.From; },
      [](Edge Own) { return Own.To; });
}

void Ancestry::keepLevels(size_t Count) {
  Extents.resize(std::min(Count, Extents.size()));
  Extent Kept = Extents.empty() ? Extent() : Extents.back();
  Edges.resize(Kept.Edges);
  for (; Members.size() > Kept.Members; Members.pop_back())
    Vertices[Members.back().Id] = NoIndex;
}

void Ancestry::addLevel(const Stack &Whole, size_t Level) {
  const auto &[First, Content] = Whole.Levels[Level];
  Vertex Known = Members.size();
  for (uint32_t At = First; At < First + Content->Parts.size(); ++At)
    if (Vertex Used = Vertices[Whole.Places[At].Id]; Used < Known)
      addUsers(Whole, At, Used);
  for (PartId Slot : Content->Slots)
    include(Whole, Whole.Places[First + Slot].Id);
  addAncestors(Whole, Known, Level);
  Extents.push_back({Members.size(), Edges.size()});
}

Ancestry::Vertex Ancestry::include(const Stack &Whole, NodeId Id) {
  if (Vertices[Id] == NoIndex) {
    Vertices[Id] = Members.size();
    const Part &Own = Whole.partAt(Id);
    Members.push_back({Id, Own.Kind, Own.Index});
  }
  return Vertices[Id];
}

void Ancestry::addUsers(const Stack &Whole, uint32_t Position, Vertex Used) {
  const auto &[First, Content] = Whole.levelOf(Position);
  for (PartId User : Content->Users.of(Position - First))
    Edges.push_back({include(Whole, Whole.Places[First + User].Id), Used});
}

void Ancestry::addAncestors(const Stack &Whole, Vertex First, size_t Top) {
  for (Vertex Used = First; Used < Members.size(); ++Used)
    for (uint32_t At = Members[Used].Id; At != NoIndex;
         At = Whole.Places[At].Next)
      if (Whole.LevelIndices[At] <= Top)
        addUsers(Whole, At, Used);
}

} // namespace tia
