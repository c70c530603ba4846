#include "selector/select/Tracing.h"
#include "indexer/platform/Workspace.h"
#include "selector/select/AssertionLines.h"
#include "selector/select/Incomparable.h"
#include "support/Files.h"

namespace tia {

const TraceMap *usableTraces(const SelectOptions &Options) {
  return Options.Way == Strategy::Symbol || Options.Way == Strategy::Hybrid
             ? Options.Traces
             : nullptr;
}

std::optional<Reason> Tracing::changedInput(const Trace &Entry) {
  auto AtOrBelow = [&](StringRef Path) {
    return Delta.changedFile([&](const ClassifiedFile &F) {
      return !F.is(FileClass::Ignored) &&
             (F.Path == Path || (F.What != Edit::Changed &&
                                 (Path == "." || pathBelow(Path, F.Path))));
    });
  };
  for (const std::string &Path : Entry.Files)
    if (InBase.contentOf(Path) != InCurrent.contentOf(Path))
      if (auto File = AtOrBelow(Path))
        return File->usedAs(Use::WasOpened);
  for (const std::string &Path : Entry.Folders)
    if (InBase.listingOf(Path) != InCurrent.listingOf(Path))
      if (auto File = AtOrBelow(Path))
        return File->usedAs(Use::WasListed, Path);
  return std::nullopt;
}

bool Tracing::canJudge(const Trace &Entry) {
  // A revision does not show what the build copies without saying so.
  auto IsInBuild = [](StringRef Path) {
    return pathBelow(BuildPrefix, Path).has_value();
  };
  if (Delta.Options.Places.IsFromRevision &&
      (llvm::any_of(Entry.Files, IsInBuild) ||
       llvm::any_of(Entry.Folders, IsInBuild)) &&
      Delta.changedFile(
          {FileClass::Data, FileClass::Inert, FileClass::BuildScript}))
    return false;
  return llvm::all_of(Entry.Programs, [&](StringRef Path) {
    const Program *Old = Delta.Base.find(Path),
                  *Used = Delta.Current.find(Path);
    return Old && Used && !whyIncomparable(Delta, {*Old, *Used}) &&
           (Used->IsUnderTest || Delta.Options.StaleHelpers().empty());
  });
}

/// Gives Test the first changed node that its trace covers as its reason, if
/// there is one. Bit is the test's in Traced.
static bool explainByTrace(const TracedCode &Traced, Walk::Mask Bit,
                           const ChangedNodes &Changed, const MatchedTest &Test,
                           const SelectOptions &Options) {
  const ProgramGraph &Code = Traced.Code;
  // The trace knows which files and programs these really stand for.
  auto First = llvm::find_if(Changed, [&](const auto &Change) {
    NodeId Id = Change.first;
    return (Traced.Reach.at(Id) & Bit) && Id != Code.escape(Escape::Files) &&
           Id != Code.escape(Escape::Programs) &&
           Id != Code.escape(Escape::Modules);
  });
  if (First == Changed.end())
    return false;
  Test.Own->Why = First->second;
  if (!Options.Explain(*Test.Own->Test))
    return true;
  NodeId Root = Code.Tests[Test.Current];
  std::vector<NodeId> Chain = Traced.Reach.chain(
      Root, Bit, [&](NodeId Id) { return Id == First->first; });
  // It was called through a pointer that code outside the trace had stored.
  if (Chain.empty())
    Chain = {Root, First->first};
  llvm::erase_if(
      Chain, [&](NodeId Id) { return Code[Id].Kind == NodeKind::VtableEntry; });
  Test.Own->Chain = stepsOf(Code, Chain);
  for (auto [Link, Id] : llvm::zip(Test.Own->Chain, llvm::drop_begin(Chain)))
    Link.IsTraced = Traced.isProbed(Id);
  return true;
}

void Tracing::apply(const ProgramPair &Pair, ArrayRef<MatchedTest> Tests,
                    const ChangedNodes &Suspects, const ChangedNodes &Changed) {
  const TraceMap *Map = usableTraces(Delta.Options);
  if (!Map)
    return;
  auto SelectTraced = [](Decision &Test, Reason Why) {
    Test.select(std::move(Why));
    Test.Basis = Evidence::Trace;
  };
  std::vector<MatchedTest> Traced;
  std::vector<size_t> BasePositions, Positions;
  std::vector<const Trace *> Entries;
  for (const MatchedTest &Test : Tests) {
    if (Test.Own->IsSelected)
      Test.Own->Basis = Evidence::StaleTrace;
    const Trace *Entry = Map->find(Pair.Current, *Test.Own->Test);
    if (auto File = Entry ? changedInput(*Entry) : std::nullopt) {
      SelectTraced(*Test.Own, *File);
    } else if (Entry && (Test.Own->IsSelected || !Entry->Programs.empty())) {
      Traced.push_back(Test);
      BasePositions.push_back(Test.Base);
      Positions.push_back(Test.Current);
      Entries.push_back(Entry);
    }
  }
  std::unique_ptr<TracedCode> BaseCode, Code;
  if (Pair.Code && !Traced.empty()) {
    BaseCode = std::make_unique<TracedCode>(*Pair.BaseCode);
    Code = std::make_unique<TracedCode>(*Pair.Code);
  }

  // What users have declared stands, whatever a trace says.
  std::map<NodeId, bool> DependencyChanged;
  auto ReachingChangedDependencies = [&] {
    Walk::Mask Found = 0;
    for (auto [Id, Own] : Code->Reach.reached()) {
      if ((*Pair.Code)[Id].Kind != NodeKind::Dependency)
        continue;
      auto [Known, IsNew] =
          DependencyChanged.try_emplace(Id, Suspects.contains(Id));
      if (IsNew && !Pair.Code->DeclaredFiles.contains(Id))
        Known->second = Delta.differsBehind(Pair, Id, Suspects);
      Found |= Known->second ? Own : 0;
    }
    return Found;
  };

  for (size_t Done = 0; Done < Traced.size(); Done += Walk::Width) {
    ArrayRef<const Trace *> Batch = Walk::batch(Entries, Done);
    Walk::Mask Readers = judgedByMessages(
        Pair.Current, Walk::batch(Positions, Done), &Pair.Current);
    std::vector<TraceDigest> Was =
        InBase.digests(Pair.Base, BaseCode.get(),
                       Walk::batch(BasePositions, Done), Batch, Readers);
    std::vector<TraceDigest> Is = InCurrent.digests(
        Pair.Current, Code.get(), Walk::batch(Positions, Done), Batch, Readers);
    Walk::Mask Declaring = Code ? ReachingChangedDependencies() : 0;
    for (size_t Bit = 0; Bit < Batch.size(); ++Bit) {
      const Trace &Entry = *Batch[Bit];
      Decision &Test = *Traced[Done + Bit].Own;
      bool Holds = Is[Bit].Portable == Entry.Digest;
      bool Applies = Holds || Was[Bit].Portable == Entry.Digest;
      if (Test.IsSelected && Applies)
        Test.Basis = Evidence::Static;
      if (Was[Bit] == Is[Bit] && Is[Bit].IsHashable) {
        bool IsDeclared = Code ? (Declaring & Walk::bit(Bit)) != 0
                               : !declaredFor(*Test.Test, Delta.Config).empty();
        if (Holds && Test.IsSelected && !IsDeclared && canJudge(Entry)) {
          Test.IsSelected = false;
          Test.Why.Unless = Exemption::Trace;
          Test.Basis = Evidence::Trace;
        }
      } else if (Test.IsSelected && !Applies) {
        continue;
      } else if (Code && Test.IsSelected &&
                 explainByTrace(*Code, Walk::bit(Bit), Changed,
                                Traced[Done + Bit], Delta.Options)) {
        Test.Basis = Evidence::Trace;
      } else if (auto Binary = Delta.changedBinary([&](const Program &P) {
                   return &P != Test.Owner &&
                          llvm::is_contained(Entry.Programs, P.Path);
                 })) {
        SelectTraced(Test, Binary->usedAs(Use::WasStarted));
      }
    }
  }
}

} // namespace tia
