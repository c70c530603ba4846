#include "selector/graph/Graph.h"

namespace tia {

std::shared_ptr<const Layer> KeyNumbers::adopt(Layer Finished) {
  Finished.Numbers.reserve(Finished.Parts.size());
  for (const Part &P : Finished.Parts)
    Finished.Numbers.push_back(
        ByKey.try_emplace(P.Key, ByKey.size()).first->second);
  return std::make_shared<Layer>(std::move(Finished));
}

Graph::Graph(KeyNumbers &Keys) : Keys(Keys) {
  if (Keys.SpareTables.empty())
    return;
  ByNumber = std::move(Keys.SpareTables.back());
  Keys.SpareTables.pop_back();
}

Graph::~Graph() {
  for (const Level &In : Levels)
    for (uint32_t Number : In.Content->Numbers)
      ByNumber[Number] = NoIndex;
  if (!ByNumber.empty())
    Keys.SpareTables.push_back(std::move(ByNumber));
}

void Graph::push(std::shared_ptr<const Layer> Next) {
  ByNumber.resize(Keys.ByKey.size(), NoIndex);
  auto At = static_cast<uint32_t>(Places.size());
  LevelIndices.resize(At + Next->Parts.size(), Levels.size());
  const Level &Top = Levels.emplace_back(Level{At, std::move(Next)});
  const Layer &Added = *Top.Content;
  Places.resize(At + Added.Parts.size());
  for (uint32_t Number : Added.Numbers) {
    NodeId &Id = ByNumber[Number];
    if (Id == NoIndex)
      Places[At] = {Id = At, NoIndex};
    else
      Places[At] = {Id, std::exchange(Places[Id].Next, At)};
    ++At;
  }
  for (const auto &[Id, Files] : Added.FileDeclarations)
    FileDeclarations.emplace_back(idOf(Top, Id), &Files);
  for (PartId Id : Added.CompositionRoots)
    CompositionRoots.push_back(idOf(Top, Id));
}

NodeId Graph::find(Hash Key) const {
  auto Known = Keys.ByKey.find(Key);
  return Known == Keys.ByKey.end() ? NoIndex : findNumber(Known->second);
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
  std::reverse(Parts.begin() + 1, Parts.end());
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
