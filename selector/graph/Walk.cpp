#include "selector/graph/Walk.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

Walk::Walk(const Graph &Code, ArrayRef<NodeId> Changes) : Code(Code) {
  if (Changes.empty())
    return;
  for (NodeId Id : Code.CompositionRoots)
    IsRoot.insert(Id);
  Narrow = spread(Changes, Roots::Stop);
  if (!IsRoot.empty()) {
    Full = spread(Changes, Roots::Pass);
    Wide = spread(onlyBehindRoots(Changes), Roots::Pass);
  }
}

Walk::Steps Walk::spread(ArrayRef<NodeId> Changes, Roots AtRoots) const {
  Steps Result{std::vector<NodeId>(Code.size(), Steps::None)};
  std::vector<NodeId> Queue(Changes.begin(), Changes.end());
  for (NodeId Change : Changes)
    Result.Next[Change] = Change;
  for (size_t Done = 0; Done < Queue.size(); ++Done) {
    NodeId Id = Queue[Done];
    Code.forEachUser(Id, [&](NodeId User) {
      if (Result.has(User) || (AtRoots == Roots::Stop && IsRoot.contains(User)))
        return;
      Result.Next[User] = Id;
      Queue.push_back(User);
    });
  }
  return Result;
}

std::vector<NodeId> Walk::onlyBehindRoots(ArrayRef<NodeId> Changes) const {
  std::vector<bool> InFront(Code.size());
  for (std::vector<NodeId> Work = Code.Tests; !Work.empty();) {
    NodeId Id = Work.back();
    Work.pop_back();
    if (InFront[Id])
      continue;
    InFront[Id] = true;
    if (!IsRoot.contains(Id))
      Code.forEachEdge(Id, [&](NodeId To, bool) { Work.push_back(To); });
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
