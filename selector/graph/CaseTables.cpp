#include "selector/graph/CaseTables.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/ShortestChains.h"
#include "llvm/ADT/SetVector.h"

namespace tia {

/// EdgesOf gives the neighbours of a node, and Admits may refuse an edge.
static std::vector<bool> floodFrom(std::vector<NodeId> Work, size_t Size,
                                   auto EdgesOf, auto Admits) {
  std::vector<bool> Seen(Size);
  for (NodeId Id : Work)
    Seen[Id] = true;
  while (!Work.empty()) {
    NodeId From = Work.back();
    Work.pop_back();
    for (Edge Own : EdgesOf(From))
      if (!Seen[Own.To] && Admits(From, Own.To))
        Seen[Work.emplace_back(NodeId{Own.To})] = true;
  }
  return Seen;
}

static std::vector<NodeId> rootsOfStartUp(const ProgramGraph &Code) {
  std::vector<NodeId> Roots;
  if (NodeId Main = Code.find(nodeKey(NodeKind::Symbol, hashOf("main")));
      Main != NoIndex)
    Roots.push_back(Main);
  for (const ProgramGraph::Piece &In : Code.Pieces) {
    for (const Subgraph::StartUpItem &Item : In.Content->StartUp)
      Roots.push_back(In.Ids[Item.Id]);
    for (const auto &Section : In.Content->Sections)
      for (NodeId Entry : Section.second)
        if (!Code[In.Ids[Entry]].defines(SymbolKind::Function))
          Roots.push_back(In.Ids[Entry]);
  }
  return Roots;
}

CaseTables findCaseTables(const ProgramGraph &Code, ArrayRef<TestRoots> Tests,
                          NodeId Restarts) {
  CaseTables Found{{}, std::vector<bool>(Tests.size())};
  llvm::SetVector<std::pair<NodeId, NodeId>> Candidates;
  for (const TestRoots &Own : Tests)
    Candidates.insert(Own.TableEdges.begin(), Own.TableEdges.end());
  if (Candidates.empty() && Restarts == NoIndex)
    return Found;

  std::vector<bool> InStartUp = floodFrom(
      rootsOfStartUp(Code), Code.size(),
      [&](NodeId Id) { return Code.edges(Id); },
      [&](NodeId From, NodeId To) { return !Candidates.contains({From, To}); });
  std::vector<NodeId> Tables;
  for (auto [From, To] : Candidates)
    if (InStartUp[From]) {
      Found.Edges.emplace_back(From, To);
      Tables.push_back(From);
    }
  if (Restarts != NoIndex)
    Tables.push_back(Restarts);

  // The C library leads to `main`, but calls it only once.
  AdjacencyLists Users = reverseEdgesOf(Code);
  std::vector<bool> GetsAtTable = floodFrom(
      std::move(Tables), Code.size(), [&](NodeId Id) { return Users[Id]; },
      [&](NodeId, NodeId User) {
        return Code[User].Kind != NodeKind::Foreign ||
               !isRuntimeLibrary(Code[User].Text);
      });
  for (auto [Position, Own] : llvm::enumerate(Tests))
    Found.MayRunOthers[Position] =
        llvm::any_of(Own.Nodes, [&](NodeId Root) { return GetsAtTable[Root]; });
  return Found;
}

} // namespace tia
