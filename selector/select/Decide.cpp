#include "selector/select/Decide.h"
#include "selector/select/Incomparable.h"
#include "selector/select/PossibleUses.h"
#include "selector/select/ResultKeys.h"

namespace tia {

static bool goesByNames(Strategy Way) {
  return Way == Strategy::Convention || Way == Strategy::Hybrid;
}

BaseContext::BaseContext(const Snapshot &Base, const Snapshot &Current,
                         GraphCache &Graphs, const SelectOptions &Options)
    : Delta(Base, Current, Graphs, Options), Traces(Delta),
      Named(goesByNames(Options.Way) ? findNamesakes(Delta) : Namesakes()) {}

/// Selects the tests that are new or have another entry, and gives the others.
static std::vector<MatchedTest>
matchTests(const Program &Base, llvm::MutableArrayRef<Decision> Tests) {
  llvm::DenseMap<std::pair<StringRef, char>, size_t> Positions(
      Base.Tests.size());
  for (auto [Position, Test] : llvm::enumerate(Base.Tests))
    Positions[{Test.Name, Test.IsWholeEntry}] = Position;
  std::vector<MatchedTest> Matched;
  for (auto [Position, Test] : llvm::enumerate(Tests)) {
    auto Was = Positions.find({Test.Test->Name, Test.Test->IsWholeEntry});
    if (Was == Positions.end())
      Test.select({Cause::NewTest});
    else if (Base.Tests[Was->second].Invocation != Test.Test->Invocation)
      Test.select({Cause::EntryChanged});
    else
      Matched.push_back({Was->second, Position, &Test});
  }
  return Matched;
}

static void compareFingerprints(Changes &Delta, const ProgramPair &Pair,
                                ArrayRef<MatchedTest> Tests) {
  std::vector<Fingerprint> Base =
      Delta.InBase.ofTests(Pair.Base, &*Pair.BaseCode);
  std::vector<Fingerprint> Current;
  if (const auto *Keys = Delta.Options.Keys)
    llvm::transform((*Keys)[&Pair.Current - Delta.Current.Programs.data()],
                    std::back_inserter(Current),
                    std::mem_fn(&ResultKey::Print));
  else
    Current = Delta.InCurrent.ofTests(Pair.Current, &*Pair.Code);
  for (const MatchedTest &Test : Tests)
    Test.Own->IsSelected = Current[Test.Current].differsFrom(Base[Test.Base]);
}

/// Those that reach one of Suspects, and are not selected so far.
static std::vector<Decision *> reachedOnlyBy(const ProgramGraph &Code,
                                             const ChangedNodes &Suspects,
                                             ArrayRef<MatchedTest> Tests) {
  std::vector<size_t> Positions;
  std::vector<Decision *> Open, Found;
  for (const MatchedTest &Test : Tests)
    if (!Test.Own->IsSelected && !Suspects.empty()) {
      Positions.push_back(Test.Current);
      Open.push_back(Test.Own);
    }
  for (auto [Test, Reaches] :
       llvm::zip(Open, reachSuspects(Code, Positions, Suspects)))
    if (Reaches)
      Found.push_back(Test);
  return Found;
}

static void selectUsers(const ProgramGraph &Code, const ChangedNodes &Suspects,
                        ArrayRef<MatchedTest> Tests) {
  for (Decision *Test : reachedOnlyBy(Code, Suspects, Tests))
    Test->IsSelected = true;
}

static void decideByGraphs(ProgramPair &Pair,
                           const std::vector<MatchedTest> &Tests,
                           BaseContext &Against, Selection &Result) {
  Changes &Delta = Against.Delta;
  const TraceMap *Map = usableTraces(Delta.Options);
  bool IsUntouched = Delta.isUntouched(Pair);
  if (IsUntouched && !(Map && Map->covers(Pair.Current)) &&
      !mayUseChanges(Delta, Pair.Current))
    return;
  Delta.addGraphs(Pair, finestView(Pair.Current));
  const ProgramGraph &Code = *Pair.Code;
  GraphDiff Diff;
  if (!IsUntouched && needsRecords(Delta.Options.Way)) {
    compareFingerprints(Delta, Pair, Tests);
    Diff = diffGraphs(*Pair.BaseCode, Code);
  }
  // Files, declarations and other programs count under every strategy.
  ChangedNodes Suspects = suspectCode(Delta, Code, Diff);
  std::vector<Decision *> Unvouched = reachedOnlyBy(Code, Suspects, Tests);
  addSuspectUses(Delta, Pair, Suspects);
  ChangedNodes Changed = allChangedNodes(Code, Diff, Suspects);

  std::vector<MatchedTest> Differing, Ordinary, Declaring;
  for (const MatchedTest &Test : Tests)
    (Test.Own->IsSelected ? Differing
     : declaresBinaries(*Test.Own->Test, Delta.Current, Delta.Config,
                        Delta.Options.Places)
         ? Declaring
         : Ordinary)
        .push_back(Test);
  // What a test only may use is not the reason, if its own code has changed.
  ChangedNodes Certain = Changed;
  for (Escape Kind : {Escape::Files, Escape::Programs, Escape::Modules})
    Certain.erase(Code.escape(Kind));
  if (!Differing.empty())
    explainTests(Delta, Pair, Certain, Differing);
  selectUsers(Code, Suspects, Ordinary);
  explainTests(Delta, Pair, Changed, Ordinary);
  if (!Declaring.empty()) {
    auto WithoutOtherBinaries = [&](ChangedNodes Nodes) {
      Nodes.erase(Code.escape(Escape::Programs));
      Nodes.erase(Code.escape(Escape::Modules));
      if (auto Read = Nodes.find(Code.escape(Escape::Files));
          Read != Nodes.end() && Read->second.Kind == Cause::BinaryChanged)
        Nodes.erase(Read);
      return Nodes;
    };
    selectUsers(Code, WithoutOtherBinaries(Suspects), Declaring);
    explainTests(Delta, Pair, WithoutOtherBinaries(Changed), Declaring);
  }
  Against.Traces.apply(Pair, Tests, Suspects, Changed);
  for (Decision *Test : Unvouched)
    Test->IsBeyondFingerprint = true;
  if (goesByNames(Delta.Options.Way))
    selectNamesakes(Against.Named, Pair, Result.Tests);

  listChanges(Pair, Diff, Result);
  for (const ProgramGraph::Piece &In : Code.Pieces)
    llvm::append_range(Result.Notes, In.Content->Warnings);
}

Selection decideProgram(const Program &Subject, BaseContext &Against) {
  Changes &Delta = Against.Delta;
  Strategy Way = Delta.Options.Way;
  ProgramPair Pair{*Delta.Base.find(Subject.Path), Subject};
  Selection Result;
  Result.Tests.reserve(Subject.Tests.size());
  for (const TestCase &Test : Subject.Tests)
    Result.Tests.push_back({&Subject, &Test});

  if (needsRecords(Way) || Pair.Base.isScript() != Subject.isScript())
    if (std::optional<Reason> Why = whyIncomparable(Delta, Pair)) {
      for (Decision &Test : Result.Tests)
        Test.select(*Why);
      if ((Result.RunAll = Why->Kind != Cause::NewProgram))
        Result.Summary = Why;
      return Result;
    }

  std::vector<MatchedTest> Tests = matchTests(Pair.Base, Result.Tests);
  if (Subject.isScript()) {
    // Its other leaves are what it declares, which is among its uses.
    for (const MatchedTest &Test : Tests) {
      Test.Own->Why = reasonForScript(Delta, Subject, *Test.Own->Test);
      Test.Own->IsSelected = Test.Own->Why.selects();
    }
    Against.Traces.apply(Pair, Tests, {}, {});
    return Result;
  }
  if (auto Why = needsRecords(Way)
                     ? std::nullopt
                     : changeInBuildGraph(Delta, Pair, Against.Named))
    for (const MatchedTest &Test : std::exchange(Tests, {}))
      Test.Own->select(*Why);
  GivenFiles Given(Delta, Subject);
  llvm::erase_if(Tests, [&](const MatchedTest &Test) {
    std::optional<Reason> Why = Given.changedFor(*Test.Own->Test);
    if (Why)
      Test.Own->select(*Why);
    return Why.has_value();
  });
  decideByGraphs(Pair, Tests, Against, Result);
  for (Decision &Test : Result.Tests)
    if (!Test.IsSelected && Way == Strategy::Convention)
      Test.Why = {Cause::NotNamedAfterChange};
  return Result;
}

Selection listProgramChanges(const Program &Subject, Changes &Delta) {
  Selection Result;
  const Program *Base = Delta.Base.find(Subject.Path);
  if (!Base || Subject.isScript() || !needsRecords(Delta.Options.Way))
    return Result;
  ProgramPair Pair{*Base, Subject};
  if (whyIncomparable(Delta, Pair) || Delta.isUntouched(Pair))
    return Result;
  Delta.addGraphs(Pair, StartUpView::Whole);
  listChanges(Pair, diffGraphs(*Pair.BaseCode, *Pair.Code), Result);
  return Result;
}

} // namespace tia
