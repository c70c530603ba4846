#include "selector/graph/Diff.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

static bool differs(const Node &Before, const Node &Now) {
  if (Before.Definitions != Now.Definitions)
    return true;
  // libgtest.a has its own std::vector<int>::size. That the project starts or
  // stops using it too changes nothing.
  if (Before.Copies.empty() || Now.Copies.empty())
    return Before.Copies != Now.Copies && !Now.ForeignDefines;
  return Before.Copies.front() != Now.Copies.front() ||
         Before.Copies.size() != Now.Copies.size() ||
         !std::is_permutation(Before.Copies.begin(), Before.Copies.end(),
                              Now.Copies.begin());
}

/// All keys that may differ.
static std::vector<Hash> suspects(const Graph &Before, const Graph &Now,
                                  Graphs &Maker) {
  std::vector<Hash> Keys;
  ArrayRef<Graph::Level> Old = Before.levels(), New = Now.levels();
  while (!Old.empty() || !New.empty()) {
    const Layer *Was = Old.empty() ? nullptr : Old.front().Content.get();
    const Layer *Is = New.empty() ? nullptr : New.front().Content.get();
    // Both are binaries, or both were added by the program.
    bool AreAlike = Was && Is && !Was->Fingerprint == !Is->Fingerprint;
    if (AreAlike)
      llvm::append_range(Keys, Maker.differences(*Was, *Is));
    for (const Layer *Side : {Was, Is}) {
      if (!Side)
        continue;
      if (!AreAlike)
        for (const Part &Own : Side->Parts)
          Keys.push_back(Own.Key);
      for (PartId Id : Side->Unhashables)
        Keys.push_back(Side->Parts[Id].Key);
    }
    Old = Old.drop_front(Was != nullptr);
    New = New.drop_front(Is != nullptr);
  }
  return Keys;
}

/// Also fills in Diff.Recompiled.
static std::map<NodeId, Difference>
withNewOptions(const Graph &Before, const Graph &Now, GraphDiff &Diff) {
  auto Unshared = [](const Graph &Own, const Graph &Other) {
    std::vector<Layer::UnitScope> Units;
    for (const Graph::Level &In : Own.levels())
      if (llvm::none_of(Other.levels(),
                        [&](auto &O) { return O.Content == In.Content; }))
        llvm::append_range(Units, In.Content->Units);
    return Units;
  };
  std::map<Hash, const Record *> OldUnits;
  for (auto [Key, Unit] : Unshared(Before, Now))
    OldUnits[Key] = Unit;
  std::map<NodeId, Difference> Changes;
  for (const Layer::UnitScope &In : Unshared(Now, Before)) {
    auto Old = OldUnits.find(In.Key);
    if (Old == OldUnits.end() || Old->second->Options == In.Unit->Options)
      continue;
    Diff.Recompiled.emplace_back(Old->second, In.Unit);
    Outline Shape = In.Unit->Symbols.outline();
    std::vector<NodeId> Ids = Now.idsOf(In, Shape);
    for (auto [S, Id] : llvm::zip(Shape.Symbols, Ids))
      if (S.Link != Linkage::Undefined)
        Changes[Id] = Difference::Options;
  }
  return Changes;
}

/// A new unit brings its own copy of each `static inline` function in the
/// headers, and old inline functions then mention those too. That is harmless
/// if all earlier copies were the same, and hold no state.
static void judgeNewLocals(const Graph &Before, const Graph &Now,
                           ArrayRef<NodeId> Locals,
                           std::map<NodeId, Difference> &Changes) {
  if (Locals.empty())
    return;
  llvm::DenseMap<Hash, llvm::SmallVector<Hash, 1>> Earlier;
  for (NodeId Id : Locals)
    Earlier[Now.firstPart(Id).Detail >> 1];
  for (const Graph::Level &In : Before.levels())
    for (const Part &P : In.Content->Parts)
      if (auto Known = P.IsLocal ? Earlier.find(P.Detail >> 1) : Earlier.end();
          Known != Earlier.end() &&
          !llvm::is_contained(Known->second, P.Definitions))
        Known->second.push_back(P.Definitions);
  for (NodeId Id : Locals) {
    const Part &P = Now.firstPart(Id);
    bool IsHarmless = llvm::all_of(Earlier[P.Detail >> 1], [&](Hash Copy) {
      return Copy == P.Definitions && P.Defines != SymbolKind::Variable;
    });
    Changes[Id] = IsHarmless ? Difference::AddedCopy : Difference::Added;
  }
}

GraphDiff diffGraphs(const Graph &Before, const Graph &Now, Graphs &Maker) {
  GraphDiff Diff;
  std::map<NodeId, Difference> Changes = withNewOptions(Before, Now, Diff);
  std::vector<Hash> Keys = suspects(Before, Now, Maker);
  llvm::sort(Keys);
  Keys.erase(std::unique(Keys.begin(), Keys.end()), Keys.end());
  std::vector<NodeId> NewLocals;
  for (Hash Key : Keys) {
    NodeId Id = Now.find(Key), OldId = Before.find(Key);
    Node Old = OldId == NoIndex ? Node() : Before[OldId];
    if (Id == NoIndex && Old.IsDefined)
      Diff.Removed.push_back(OldId);
    if (Id == NoIndex || Changes.contains(Id))
      continue;
    Node N = Now[Id];
    if (N.Unhashable || Old.Unhashable)
      Changes[Id] = Difference::Unknown;
    else if (OldId != NoIndex && differs(Old, N))
      Changes[Id] = Difference::Changed;
    else if (OldId == NoIndex && N.IsLocal)
      NewLocals.push_back(Id);
    else if (OldId == NoIndex && N.IsDefined)
      Changes[Id] =
          N.Copies.empty() ? Difference::Added : Difference::AddedCopy;
  }
  judgeNewLocals(Before, Now, NewLocals, Changes);
  for (auto [Id, What] : Changes)
    Diff.Changes.push_back({Id, What});
  return Diff;
}

} // namespace tia
