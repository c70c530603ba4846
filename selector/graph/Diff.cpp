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

namespace {

/// A new unit brings its own copy of each `static inline` function in the
/// headers, and old inline functions then mention those too. That is harmless
/// if all earlier copies were the same, and hold no state.
class LocalCopies {
public:
  explicit LocalCopies(const Graph &Before) : Before(Before) {}

  bool isHarmless(const Node &New) {
    if (Hashes.empty())
      for (const Node &N : Before.Nodes)
        if (N.IsLocal)
          if (auto [Known, IsNew] = Hashes.try_emplace(N.Name, N.Definitions);
              Known->second != N.Definitions)
            Known->second = 0;
    auto Known = Hashes.find(New.Name);
    return Known != Hashes.end() && Known->second == New.Definitions &&
           New.Definition->Kind != SymbolKind::Variable;
  }
  bool isUnprecedented(const Node &New) const {
    return !Hashes.contains(New.Name);
  }

private:
  const Graph &Before;
  /// 0 where the copies differ.
  llvm::DenseMap<StringRef, Hash> Hashes;
};

} // namespace

GraphDiff diffGraphs(const Graph &Before, const Graph &Now) {
  GraphDiff Diff;
  std::vector<bool> HasNewOptions(Now.Nodes.size());
  std::map<Hash, const Record *> OldUnits;
  for (const Graph::UnitNodes &In : Before.Units)
    OldUnits[In.Key] = In.Unit;
  for (const Graph::UnitNodes &In : Now.Units) {
    auto Old = OldUnits.find(In.Key);
    if (Old == OldUnits.end() || Old->second->Options == In.Unit->Options)
      continue;
    Diff.Recompiled.emplace_back(Old->second, In.Unit);
    for (auto [S, Id] : llvm::zip(In.Unit->Symbols, In.Nodes))
      if (S.Link != Linkage::Undefined)
        HasNewOptions[Id] = true;
  }

  LocalCopies Locals(Before);
  for (NodeId Id = 0; Id < Now.Nodes.size(); ++Id) {
    const Node &N = Now.Nodes[Id];
    const Node *Old = Before.find(N.Key);
    auto Add = [&](Difference What) { Diff.Changes.push_back({Id, What}); };
    if (HasNewOptions[Id])
      Add(Difference::Options);
    else if (N.Unhashable || (Old && Old->Unhashable))
      Add(Difference::Unknown);
    else if (Old && differs(*Old, N))
      Add(Difference::Changed);
    else if (!Old && N.IsLocal)
      Add(Locals.isHarmless(N) || Locals.isUnprecedented(N)
              ? Difference::AddedCopy
              : Difference::Added);
    else if (!Old && N.Definition)
      Add(N.Copies.empty() ? Difference::Added : Difference::AddedCopy);
  }
  for (NodeId Id = 0; Id < Before.Nodes.size(); ++Id)
    if (Before.Nodes[Id].Definition && !Now.find(Before.Nodes[Id].Key))
      Diff.Removed.push_back(Id);
  return Diff;
}

} // namespace tia
