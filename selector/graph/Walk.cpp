#include "selector/graph/Walk.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>

namespace tia {

Walk::Walk(const Graph &Code, ArrayRef<NodeId> Changes) : Code(Code) {
  if (Changes.empty())
    return;
  Starts.resize(Code.Nodes.size() + 1);
  for (const Node &N : Code.Nodes)
    for (NodeId To : N.Edges)
      ++Starts[To];
  std::partial_sum(Starts.begin(), Starts.end(), Starts.begin());
  Users.resize(Starts.back());
  for (auto From = static_cast<NodeId>(Code.Nodes.size()); From-- > 0;)
    for (NodeId To : Code.Nodes[From].Edges)
      Users[--Starts[To]] = From;

  Narrow = spread(Changes, Roots::Stop);
  if (llvm::any_of(Code.Nodes,
                   [](const Node &N) { return N.IsCompositionRoot; })) {
    Full = spread(Changes, Roots::Pass);
    Wide = spread(onlyBehindRoots(Changes), Roots::Pass);
  }
}

Walk::Steps Walk::spread(ArrayRef<NodeId> Changes, Roots AtRoots) const {
  Steps Result{std::vector<NodeId>(Code.Nodes.size(), Steps::None)};
  std::vector<NodeId> Queue(Changes.begin(), Changes.end());
  for (NodeId Change : Changes)
    Result.Next[Change] = Change;
  for (size_t Done = 0; Done < Queue.size(); ++Done) {
    NodeId Id = Queue[Done];
    for (uint32_t I = Starts[Id]; I < Starts[Id + 1]; ++I) {
      NodeId User = Users[I];
      if (Result.has(User) ||
          (AtRoots == Roots::Stop && Code.Nodes[User].IsCompositionRoot))
        continue;
      Result.Next[User] = Id;
      Queue.push_back(User);
    }
  }
  return Result;
}

std::vector<NodeId> Walk::onlyBehindRoots(ArrayRef<NodeId> Changes) const {
  std::vector<bool> InFront(Code.Nodes.size());
  for (std::vector<NodeId> Work = Code.Tests; !Work.empty();) {
    NodeId Id = Work.back();
    Work.pop_back();
    if (InFront[Id])
      continue;
    InFront[Id] = true;
    if (!Code.Nodes[Id].IsCompositionRoot)
      llvm::append_range(Work, Code.Nodes[Id].Edges);
  }
  std::vector<NodeId> Behind;
  llvm::copy_if(Changes, std::back_inserter(Behind),
                [&](NodeId Change) { return !InFront[Change]; });
  return Behind;
}

std::vector<NodeId> Walk::chain(NodeId From) const {
  const Steps &Used = Narrow.has(From) ? Narrow : Wide.has(From) ? Wide : Full;
  std::vector<NodeId> Chain = {From};
  while (Used.Next[Chain.back()] != Chain.back())
    Chain.push_back(Used.Next[Chain.back()]);
  return Chain;
}

} // namespace tia
