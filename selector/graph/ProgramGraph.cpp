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

ProgramGraph::ProgramGraph(const std::shared_ptr<const Subgraph> &Own,
                           std::shared_ptr<const LinkedGraph> Libraries,
                           const Program &Subject, const Snapshot &State,
                           const Settings &Config, StartUpView View)
    : LinkedGraph(std::move(Libraries), *Own) {
  add(Own, Position::First);
  EntryPoints Roots = entryPointsOf(*this, Subject, State, Config);
  for (auto [From, To] : Roots.TableEdges)
    removeEdge(From, To);
  add(Roots.Content, Position::Last);
  ArrayRef<NodeId> Ids = Pieces.back().Ids;
  StartUp = Ids[Roots.StartUp];
  WholeProgram = Ids[Roots.WholeProgram];
  EverySlot = Ids[Roots.EverySlot];
  for (NodeId Id : Roots.Escapes)
    Escapes.push_back(Ids[Id]);
  for (NodeId Id : Roots.Tests)
    Tests.push_back(Ids[Id]);
  add(initializersOf(*this, View), Position::Last);

  for (const Piece &In : Pieces) {
    for (const LinkedUnit &Unit : In.Content->Units)
      Units.push_back(&Unit);
    for (const auto &[Id, Files] : In.Content->DeclaredFiles)
      DeclaredFiles[In.Ids[Id]] = &Files;
    for (NodeId Id : In.Content->CompositionRoots)
      CompositionRoots.push_back(In.Ids[Id]);
  }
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
