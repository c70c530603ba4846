#include "selector/graph/Graph.h"
#include "llvm/ADT/Sequence.h"

namespace tia {

Graph::Graph(std::shared_ptr<Stack> Whole, ArrayRef<size_t> Own)
    : Whole(std::move(Whole)) {
  for (size_t Index : llvm::reverse(Own))
    gather(Index);
}

Graph::Graph(Stacks &Shared, ArrayRef<SharedLayer> Binaries)
    : Graph(Shared.take(llvm::to_vector(llvm::reverse(Binaries))),
            llvm::to_vector(llvm::seq(Binaries.size()))) {}

std::pair<Graph, Graph> Graph::pairOf(Stacks &Shared,
                                      ArrayRef<SharedLayer> First,
                                      ArrayRef<SharedLayer> Second) {
  // Each keeps its order, so a layer is shared only at the same height.
  std::vector<SharedLayer> All;
  std::vector<size_t> OfFirst, OfSecond;
  for (auto [A, B] :
       llvm::zip_longest(llvm::reverse(First), llvm::reverse(Second))) {
    if (A) {
      All.push_back(*A);
      OfFirst.push_back(All.size() - 1);
    }
    if (B) {
      if (A != B)
        All.push_back(*B);
      OfSecond.push_back(All.size() - 1);
    }
  }
  std::shared_ptr<Stack> Whole = Shared.take(All);
  return {Graph(Whole, OfFirst), Graph(Whole, OfSecond)};
}

void Graph::add(Layer Next) {
  Whole->push(std::make_shared<Layer>(std::move(Next)));
  gather(Whole->Levels.size() - 1);
}

void Graph::gather(size_t Index) {
  const Level &In = Ordered.emplace_back(Whole->Levels[Index]);
  IsOwn.resize(std::max<size_t>(IsOwn.size(), Index + 1));
  IsOwn.set(Index);
  for (const auto &[Id, Files] : In.Content->FileDeclarations)
    FileDeclarations.emplace_back(idOf(In, Id), &Files);
  for (PartId Id : In.Content->CompositionRoots)
    CompositionRoots.push_back(idOf(In, Id));
}

std::vector<NodeId> Graph::idsOf(const Layer::UnitScope &In,
                                 const Outline &Shape) const {
  std::vector<NodeId> Found;
  Found.reserve(Shape.Symbols.size());
  for (const SymbolOutline &S : Shape.Symbols)
    Found.push_back(find(nodeKey(NodeKind::Symbol, S.Name,
                                 S.Link == Linkage::Local ? In.Key : 0)));
  return Found;
}

static void addPart(const Layer &In, PartId Id, Node &N) {
  const Part &P = In.Parts[Id];
  if (!N.IsDefined && P.Unit != NoIndex) {
    N.Unit = In.Units[P.Unit].Unit;
    N.Scope = In.Units[P.Unit].Key;
    N.Index = P.Index;
    N.IsDefined = P.IsDefined;
    N.IsLocal = P.IsLocal;
    N.LocalName = P.IsLocal ? P.Detail : 0;
    N.Defines = P.Defines;
    N.File = P.File == NoIndex ? StringRef() : N.Unit->Files[P.File].Path;
  } else if (P.Unit == NoIndex && P.Index != NoIndex &&
             P.Kind < NodeKind::Slot) {
    N.Text = In.Texts[P.Index];
  }
  if (P.Definitions)
    N.Definitions = combine(N.Definitions, P.Definitions);
  auto AddCopy = [&](Hash Copy) {
    if (!llvm::is_contained(N.Copies, Copy))
      N.Copies.push_back(Copy);
  };
  if (P.IsInline) {
    AddCopy(P.Detail);
    if (auto More = In.MoreCopies.find(Id); More != In.MoreCopies.end())
      llvm::for_each(More->second, AddCopy);
  }
  N.Named.Bits |= P.Named.Bits;
  N.Does = std::max(N.Does, SideEffects{P.Does});
  N.IsMentioned |= P.IsMentioned;
  N.Unhashable |= P.Unhashable;
  N.ForeignDefines |= P.ForeignDefines;
}

Node Graph::operator[](NodeId Id) const {
  llvm::SmallVector<std::pair<const Layer *, PartId>> Parts;
  forEachPart(Id, [&](const Level &In, PartId Own) {
    Parts.emplace_back(In.Content.get(), Own);
  });
  // From the top down, the binaries are in link order, after the added layers.
  auto Binaries =
      llvm::find_if(Parts, [](auto Each) { return Each.first->Fingerprint; });
  std::reverse(std::rotate(Parts.begin(), Binaries, Parts.end()), Parts.end());
  const Part &First = Parts[0].first->Parts[Parts[0].second];
  Node N{First.Kind, First.Key};
  for (auto [In, Own] : Parts)
    addPart(*In, Own, N);
  return N;
}

std::vector<NodeId> Graph::extend(NodeId From, std::vector<bool> &Seen) const {
  std::vector<NodeId> Found;
  auto Add = [&](NodeId Id, bool) {
    if (!Seen[Id])
      Seen[Found.emplace_back(Id)] = true;
  };
  Add(From, false);
  // NOLINTNEXTLINE(modernize-loop-convert): Found grows.
  for (size_t Next = 0; Next < Found.size(); ++Next)
    forEachEdge(Found[Next], Add);
  return Found;
}

} // namespace tia
