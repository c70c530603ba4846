#include "selector/graph/Graph.h"

namespace tia {

Graph::Graph(Stacks &Shared, ArrayRef<SharedLayer> Binaries)
    : Stack(Shared.take(llvm::to_vector(llvm::reverse(Binaries)))),
      Shared(Shared) {
  for (const Level &In : llvm::reverse(Levels))
    gather(In);
}

Graph::~Graph() {
  if (!Levels.empty())
    Shared.giveBack(std::move(*static_cast<Stack *>(this)));
}

void Graph::add(Layer Next) {
  push(Shared.adopt(std::move(Next)));
  gather(Levels.back());
}

void Graph::gather(const Level &In) {
  Ordered.push_back(In);
  for (const auto &[Id, Files] : In.Content->FileDeclarations)
    FileDeclarations.emplace_back(idOf(In, Id), &Files);
  for (PartId Id : In.Content->CompositionRoots)
    CompositionRoots.push_back(idOf(In, Id));
}

std::vector<NodeId> Graph::idsOf(const Layer::UnitScope &In,
                                 const Outline &Shape) const {
  std::vector<NodeId> Ids;
  Ids.reserve(Shape.Symbols.size());
  for (const SymbolOutline &S : Shape.Symbols)
    Ids.push_back(find(nodeKey(NodeKind::Symbol, S.Name,
                               S.Link == Linkage::Local ? In.Key : 0)));
  return Ids;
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
  N.Does = std::max(N.Does, Conduct{P.Does});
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
  std::rotate(Parts.begin(), Parts.begin() + 1, Parts.end());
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
