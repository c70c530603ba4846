#include "selector/graph/ProgramGraph.h"
#include "selector/graph/EntryPoints.h"
#include "selector/graph/Initializers.h"

namespace tia {

bool isModuleOf(const Program &Host, const Program &Other) {
  return !Other.isScript() &&
         Other.Binaries.front()->Kind == BinaryKind::SharedLibrary &&
         llvm::none_of(Host.Binaries,
                       [&](const auto &B) { return B->Path == Other.Path; });
}

ProgramGraph::ProgramGraph(ArrayRef<std::shared_ptr<const Subgraph>> Binaries,
                           const Program &Subject, const Snapshot &State,
                           const Settings &Config, StartUpView View) {
  size_t MostNodes = Subject.Tests.size(), MostEdges = 0;
  for (const auto &Each : Binaries) {
    MostNodes += Each->Nodes.size();
    MostEdges += Each->Edges.countEdges();
  }
  Nodes.reserve(MostNodes);
  ByKey.reserve(MostNodes);
  Edges.reserve(MostEdges + MostNodes);
  for (const auto &Each : Binaries)
    add(Each);

  EntryPoints Roots = entryPointsOf(*this, Subject, State, Config);
  add(Roots.Content);
  ArrayRef<NodeId> Ids = Pieces.back().Ids;
  StartUp = Ids[Roots.StartUp];
  WholeProgram = Ids[Roots.WholeProgram];
  EverySlot = Ids[Roots.EverySlot];
  for (NodeId Id : Roots.Escapes)
    Escapes.push_back(Ids[Id]);
  for (NodeId Id : Roots.Tests)
    Tests.push_back(Ids[Id]);
  add(initializersOf(*this, View));
}

void ProgramGraph::add(std::shared_ptr<const Subgraph> Next) {
  std::vector<NodeId> Ids;
  Ids.reserve(Next->Nodes.size());
  for (const Node &Own : Next->Nodes) {
    auto [Known, IsNew] = ByKey.try_emplace(Own.Key, Nodes.size());
    Ids.push_back(Known->second);
    if (IsNew)
      Nodes.push_back({&Own});
    else
      merge(Nodes[Known->second].Content, Own);
  }
  for (auto [Own, Id] : llvm::enumerate(Ids))
    addEdges(Nodes[Id], Next->Edges[Own], Ids);
  for (const LinkedUnit &Unit : Next->Units)
    Units.push_back(&Unit);
  for (const auto &[Own, Files] : Next->DeclaredFiles)
    DeclaredFiles[Ids[Own]] = &Files;
  for (NodeId Own : Next->CompositionRoots)
    CompositionRoots.push_back(Ids[Own]);
  Pieces.push_back({std::move(Next), std::move(Ids)});
}

void ProgramGraph::merge(const Node *&Known, const Node &More) {
  auto IsMention = [](const Node &N) {
    return !N.IsDefined && N.Definitions.empty();
  };
  if (IsMention(*Known) && (More.Unit || !More.Text.empty())) {
    Known = &More;
    return;
  }
  bool IsRepeat = More.Definitions.empty() && More.Copies == Known->Copies &&
                  More.Does <= Known->Does && !More.Unhashable;
  if (IsMention(More) || IsRepeat)
    return;

  Node &Sum = *Merged.emplace_back(std::make_unique<Node>(*Known));
  Known = &Sum;
  if (More.IsDefined && !Sum.IsDefined) {
    Sum.IsDefined = true;
    Sum.Defines = More.Defines;
    Sum.Unit = More.Unit;
    Sum.Index = More.Index;
    Sum.File = More.File;
  }
  llvm::append_range(Sum.Definitions, More.Definitions);
  for (Hash Copy : More.Copies)
    if (!llvm::is_contained(Sum.Copies, Copy))
      Sum.Copies.push_back(Copy);
  Sum.Does = std::max(Sum.Does, More.Does);
  Sum.IsDefinedOutOfLine |= More.IsDefinedOutOfLine;
  Sum.IsIgnored |= More.IsIgnored;
  Sum.Unhashable |= More.Unhashable;
  Sum.ForeignDefines |= More.ForeignDefines;
}

void ProgramGraph::addEdges(Entry &From, ArrayRef<Edge> More,
                            ArrayRef<NodeId> Ids) {
  auto Linked = llvm::map_range(
      More, [&](Edge Own) { return Edge{Ids[Own.To], Own.IsAddress}; });
  // Copies of an inline function mostly have the same edges.
  if (More.empty() ||
      llvm::equal(ArrayRef(Edges).slice(From.FirstEdge, From.EdgeCount),
                  Linked))
    return;
  // A node's edges lie together, so those that it has move to the end.
  uint32_t Old = std::exchange(From.FirstEdge, Edges.size());
  for (uint32_t I = 0; I < From.EdgeCount; ++I)
    Edges.push_back(Edges[Old + I]);
  for (Edge Own : Linked)
    Edges.push_back(Own);
  From.EdgeCount += More.size();
}

std::vector<NodeId> ProgramGraph::mark(NodeId From,
                                       std::vector<bool> &Seen) const {
  std::vector<NodeId> Found;
  auto Add = [&](NodeId Id) {
    if (!Seen[Id])
      Seen[Found.emplace_back(Id)] = true;
  };
  Add(From);
  // NOLINTNEXTLINE(modernize-loop-convert): Found grows.
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (Edge Own : edges(Found[Next]))
      Add(Own.To);
  return Found;
}

void ProgramGraph::forEachDefinition(
    const LinkedUnit &Unit,
    llvm::function_ref<void(SymbolIndex, const SymbolOutline &, NodeId)> Visit)
    const {
  Outline Shape = Unit.Content->Symbols.outline();
  for (auto [Index, S] : llvm::enumerate(Shape.Symbols))
    if (S.Link != Linkage::Undefined)
      Visit(Index, S, find(Unit.keyOf(S)));
}

} // namespace tia
