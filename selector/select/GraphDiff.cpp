#include "selector/select/GraphDiff.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/SymbolNames.h"

namespace tia {

static bool nodesDiffer(const Node &Base, const Node &Current) {
  if (Base.Definitions != Current.Definitions)
    return true;
  // The project starts or stops using a function that a library has too.
  if (Base.Copies.empty() || Current.Copies.empty())
    return Base.Copies != Current.Copies && !Current.ForeignDefines;
  return Base.Copies.front() != Current.Copies.front() ||
         !std::ranges::is_permutation(Base.Copies, Current.Copies);
}

/// The pieces of Own that can make a node differ from Other's.
static std::vector<const ProgramGraph::Piece *>
unsharedPieces(const ProgramGraph &Own, const ProgramGraph &Other) {
  std::vector<const ProgramGraph::Piece *> Found;
  for (auto [At, In] : llvm::enumerate(Own.Pieces))
    if (At >= Other.Pieces.size() || Other.Pieces[At].Content != In.Content ||
        In.Content->HasUnhashable)
      Found.push_back(&In);
  return Found;
}

static void addRecompiled(const ProgramGraph &Base, const ProgramGraph &Current,
                          GraphDiff &Diff) {
  llvm::DenseMap<Hash, const LinkedUnit *> BaseUnits(Base.Units.size());
  for (const LinkedUnit *Unit : Base.Units)
    BaseUnits[Unit->Scope >> 1] = Unit;
  for (const LinkedUnit *Unit : Current.Units)
    if (const LinkedUnit *Was = BaseUnits.lookup(Unit->Scope >> 1);
        Was && Was->Options != Unit->Options) {
      Diff.Recompiled.emplace_back(Was->Content, Unit->Content);
      Current.forEachDefinition(
          *Unit, [&](SymbolIndex, const SymbolOutline &, NodeId Id) {
            Diff.Nodes[Id] = Difference::Recompiled;
          });
    }
}

/// A new local is only a copy if all earlier ones of its name were the same,
/// and hold no state.
static void addNewLocals(const ProgramGraph &Base, const ProgramGraph &Current,
                         ArrayRef<NodeId> Locals, GraphDiff &Diff) {
  llvm::DenseMap<Hash, std::vector<const Node *>> Earlier;
  for (NodeId Id : Locals)
    Earlier[Current[Id].LocalName >> 1];
  for (NodeId Id = 0; Id < Base.size() && !Locals.empty(); ++Id)
    if (auto Known = Earlier.find(Base[Id].LocalName >> 1);
        Base[Id].IsLocal && Known != Earlier.end())
      Known->second.push_back(&Base[Id]);
  for (NodeId Id : Locals) {
    const Node &N = Current[Id];
    bool IsCopy = llvm::all_of(Earlier[N.LocalName >> 1], [&](const Node *Old) {
      return Old->Definitions == N.Definitions &&
             N.Defines != SymbolKind::Variable;
    });
    Diff.Nodes[Id] = IsCopy ? Difference::AddedCopy : Difference::Added;
  }
}

/// The keys of the foreign objects that the node leads to, with their names.
static llvm::MapVector<Hash, StringRef>
librariesBehind(const ProgramGraph &Code, NodeId Id) {
  llvm::MapVector<Hash, StringRef> Found;
  for (Edge Own : Code.edges(Id))
    if (const Node &N = Code[Own.To]; N.Kind == NodeKind::Foreign)
      Found.insert({N.Key, N.name()});
  return Found;
}

/// Many libraries define `_fini` or `GLIBC_2.2.5`, so such a name changes when
/// the program links one more. That library is the news.
static std::optional<Reason>
whyRelinked(const ProgramGraph &Base, const ProgramGraph &Current, NodeId Id) {
  const Node &N = Current[Id];
  NodeId BaseId = Base.find(N.Key);
  if (BaseId == NoIndex || N.IsDefinedOutOfLine ||
      Base[BaseId].IsDefinedOutOfLine ||
      (N.IsDefined && Base[BaseId].IsDefined &&
       N.Copies != Base[BaseId].Copies))
    return std::nullopt;
  // `-lm` also brings a linker script, `libm.so`.
  bool IsLink = N.Kind == NodeKind::Link;
  auto Was = librariesBehind(Base, IsLink ? Base.StartUp : BaseId),
       Is = librariesBehind(Current, IsLink ? Current.StartUp : Id);
  for (const auto &[Key, Name] : Is)
    if (Base.find(Key) == NoIndex)
      return Reason{Cause::LibraryAdded, Name.str()};
  for (const auto &[Key, Name] : Was)
    if (Current.find(Key) == NoIndex)
      return Reason{Cause::LibraryRemoved, Name.str()};
  for (auto [Old, New] : llvm::zip(Was, Is))
    if (Old != New && Was.contains(New.first) && Is.contains(Old.first))
      return Reason{Cause::LibraryMoved, New.second.str()};
  return std::nullopt;
}

GraphDiff diffGraphs(const ProgramGraph &Base, const ProgramGraph &Current) {
  GraphDiff Diff;
  addRecompiled(Base, Current, Diff);
  std::vector<NodeId> NewLocals;
  std::vector<bool> IsDone(Current.size()), IsBaseDone(Base.size());
  auto Compare = [&](NodeId BaseId, NodeId Id) {
    IsDone[Id] = true;
    const Node &N = Current[Id];
    if (BaseId != NoIndex)
      IsBaseDone[BaseId] = true;
    if (N.Unhashable || (BaseId != NoIndex && Base[BaseId].Unhashable))
      Diff.Nodes.try_emplace(Id, Difference::Unhashable);
    else if (BaseId != NoIndex && nodesDiffer(Base[BaseId], N))
      Diff.Nodes.try_emplace(Id, Difference::Changed);
    else if (BaseId == NoIndex && N.IsLocal && !Diff.Nodes.contains(Id))
      NewLocals.push_back(Id);
    else if (BaseId == NoIndex && N.IsDefined)
      Diff.Nodes.try_emplace(Id, N.Copies.empty() ? Difference::Added
                                                  : Difference::AddedCopy);
  };
  for (const ProgramGraph::Piece *In : unsharedPieces(Current, Base))
    for (NodeId Id : In->Ids)
      if (!IsDone[Id])
        Compare(Base.find(Current[Id].Key), Id);
  for (const ProgramGraph::Piece *In : unsharedPieces(Base, Current))
    for (NodeId BaseId : In->Ids) {
      if (IsBaseDone[BaseId])
        continue;
      IsBaseDone[BaseId] = true;
      if (NodeId Id = Current.find(Base[BaseId].Key); Id != NoIndex)
        Compare(BaseId, Id);
      else if (Base[BaseId].IsDefined)
        Diff.Removed.push_back(BaseId);
    }
  addNewLocals(Base, Current, NewLocals, Diff);
  for (auto [Id, What] : Diff.Nodes)
    if (std::optional<Reason> Why = What == Difference::Changed
                                        ? whyRelinked(Base, Current, Id)
                                        : std::nullopt)
      Diff.Relinked[Id] = *Why;
  return Diff;
}

bool isMachinery(const Node &N) {
  StringRef Name = N.name();
  if (N.file().empty())
    return N.IsDefined && Name.starts_with("_Z");
  // What GoogleTest's TEST declares beside the body.
  constexpr StringRef Endings[] = {"10test_info_E", "_TestC1Ev", "_TestC2Ev",
                                   "_TestD0Ev",     "_TestD1Ev", "_TestD2Ev"};
  return isFrameworkCode(N.definition(), *N.Unit->Content) ||
         llvm::any_of(Endings,
                      [&](StringRef Ending) { return Name.ends_with(Ending); });
}

std::string subjectOf(const Node &N) {
  return N.Kind == NodeKind::Symbol ? readableName(N.name()) : N.name().str();
}

Step stepFor(const Node &N) {
  if (!N.IsDefined)
    return {N.Kind, subjectOf(N)};
  return {N.Kind, subjectOf(N), N.file().str(), N.definition().Line,
          isMachinery(N)};
}

Reason reasonFor(const Node &N, Cause Kind) {
  return {.Kind = Kind, .Subject = subjectOf(N), .Node = N.Kind};
}

Reason reasonFor(const Node &N, Difference What) {
  return reasonFor(N, What == Difference::Changed      ? Cause::NodeChanged
                      : What == Difference::Unhashable ? Cause::NodeUnhashable
                      : What == Difference::Recompiled ? Cause::NodeRecompiled
                                                       : Cause::NodeAdded);
}

} // namespace tia
