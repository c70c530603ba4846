#include "selector/graph/ShortestChains.h"
#include "llvm/ADT/DenseSet.h"

namespace tia {

AdjacencyLists reverseEdgesOf(const ProgramGraph &Code) {
  std::vector<std::pair<NodeId, Edge>> Reversed;
  Reversed.reserve(3 * Code.size());
  for (NodeId From = 0; From < Code.size(); ++From)
    for (Edge Own : Code.edges(From))
      Reversed.emplace_back(NodeId{Own.To}, Edge{From});
  return {Code.size(), Reversed};
}

ShortestChains::ShortestChains(const ProgramGraph &Code,
                               const AdjacencyLists &Reversed,
                               ArrayRef<NodeId> Goals,
                               ArrayRef<NodeId> Barriers)
    : Next(Code.size(), NoIndex) {
  llvm::DenseSet<NodeId> IsBarrier(Barriers.begin(), Barriers.end());
  std::vector<NodeId> Queue = Goals;
  for (NodeId Goal : Goals)
    Next[Goal] = Goal;
  for (size_t Done = 0; Done < Queue.size(); ++Done)
    for (Edge Back : Reversed[Queue[Done]])
      if (NodeId User = Back.To;
          Next[User] == NoIndex && !IsBarrier.contains(User)) {
        Next[User] = Queue[Done];
        Queue.push_back(User);
      }
}

std::vector<NodeId> ShortestChains::from(NodeId From) const {
  if (Next[From] == NoIndex)
    return {};
  std::vector<NodeId> Chain = {From};
  while (Next[Chain.back()] != Chain.back())
    Chain.push_back(Next[Chain.back()]);
  return Chain;
}

} // namespace tia
