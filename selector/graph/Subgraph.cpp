#include "selector/graph/Subgraph.h"
#include <numeric>

namespace tia {

Hash Node::hashOfDefinitions() const {
  return std::accumulate(Definitions.begin(), Definitions.end(), Hash{0},
                         combine);
}

AdjacencyLists::AdjacencyLists(size_t Nodes,
                               ArrayRef<std::pair<NodeId, Edge>> All)
    : Starts(Nodes + 1), Edges(All.size()) {
  for (auto [From, Own] : All)
    ++Starts[From];
  std::partial_sum(Starts.begin(), Starts.end(), Starts.begin());
  for (auto [From, Own] : llvm::reverse(All))
    Edges[--Starts[From]] = Own;
}

void SubgraphBuilder::reserve(size_t Nodes) {
  ByKey.reserve(Nodes);
  Result->Nodes.reserve(Nodes);
  Edges.reserve(4 * Nodes);
}

NodeId SubgraphBuilder::nodeWithKey(NodeKind Kind, Hash Key) {
  auto [Known, IsNew] = ByKey.try_emplace(Key, Result->Nodes.size());
  if (IsNew)
    Result->Nodes.push_back({Key, Kind});
  return Known->second;
}

NodeId SubgraphBuilder::node(NodeKind Kind, StringRef Name, Hash Scope) {
  NodeId Id = nodeWithKey(Kind, nodeKey(Kind, hashOf(Name), Scope));
  at(Id).Text = Name;
  return Id;
}

NodeId SubgraphBuilder::symbol(StringRef Name) {
  NodeId Id = node(NodeKind::Symbol, Name);
  at(Id).Named = traitsOf(Name);
  return Id;
}

NodeId SubgraphBuilder::escape(Escape Kind) {
  constexpr StringRef Names[] = {"a call that opens or looks for files",
                                 "a call that starts programs", "dlopen",
                                 "dlsym"};
  return node(NodeKind::Escape, Names[static_cast<int>(Kind)]);
}

NodeId SubgraphBuilder::slot(SlotCode Slot) {
  NodeId Id = nodeWithKey(NodeKind::Slot, nodeKey(NodeKind::Slot, Slot));
  at(Id).Index = Slot;
  return Id;
}

NodeId SubgraphBuilder::declaredFiles(const Glob &Files, StringRef Name,
                                      Hash Scope) {
  size_t Known = Result->Nodes.size();
  NodeId Id = node(NodeKind::Dependency, Name, Scope);
  if (Id == Known)
    Result->DeclaredFiles.emplace_back(Id, Files);
  return Id;
}

Hash &SubgraphBuilder::definitionsOf(NodeId Id) {
  at(Id).Definitions.resize(1);
  return at(Id).Definitions.front();
}

void SubgraphBuilder::define(NodeId Id, Hash Definition) {
  Hash &Own = definitionsOf(Id);
  Own = combine(Own, Definition);
}

void SubgraphBuilder::addMember(NodeId From, NodeId To, Hash Detail) {
  addEdge(From, To);
  define(From, combine(at(To).Key, Detail));
}

std::shared_ptr<const Subgraph> SubgraphBuilder::finish() && {
  Result->Edges = AdjacencyLists(Result->Nodes.size(), Edges);
  return std::move(Result);
}

Expected<Glob> globOf(const Marker &Declared) {
  return Declared.Kind == MarkerKind::File ? Glob::forFile(Declared.Argument)
                                           : Glob::forPaths(Declared.Argument);
}

Note noteAbout(NoteKind Kind, const Marker &Declared, const Record &Unit,
               std::string Object) {
  const Symbol &S = Unit.Symbols[Declared.Symbol];
  return {Kind, Declared.Argument, std::move(Object), Unit.Files[S.File].Path,
          S.Line};
}

} // namespace tia
