#include "selector/select/Session.h"
#include "selector/snapshot/Unmatched.h"
#include "support/Files.h"
#include "support/OnceEach.h"

namespace tia {

Expected<Session> readProject(Project &Opened) {
  Session Active{Opened};
  if (!Opened.SharedProblem.empty())
    return failure(Opened.SharedProblem);
  if (Opened.Options.UsesTraces)
    if (Error Failed =
            loadTraceMap(Opened.TraceMapPath).moveInto(Active.Traces))
      return Failed;
  if (Error Failed = surveyBuild(Opened).moveInto(Active.Current))
    return Failed;
  return Active;
}

Expected<Session> readProject(Project &Opened, const BaselineChoice &Choice) {
  Expected<Session> Active = readProject(Opened);
  if (Active)
    if (Error Failed = loadBaseline(Opened, Active->Current, Choice)
                           .moveInto(Active->Base))
      return Failed;
  return Active;
}

std::vector<Note> warningsOf(const Session &Active) {
  const Project &Opened = Active.Opened;
  const ProjectOptions &Options = Opened.Options;
  std::vector<Note> Found = unmatchedPatterns(
      Opened.Config, Active.Current, Opened.Places,
      Options.coversAllTests() ? Coverage::AllTests : Coverage::SomeTests);
  for (const std::string &Text : Opened.Reader.notes())
    Found.push_back({NoteKind::Quoted, Text});
  for (const Program &P : Active.Current.Programs)
    if (!P.UnusedCases.empty() && Options.coversAllTests())
      Found.push_back({.Kind = NoteKind::UnusedCases,
                       .Subject = P.Path,
                       .Current = P.UnusedCases});
  if (!Active.Traces.Problem.empty())
    Found.push_back({NoteKind::Quoted, Active.Traces.Problem});
  if (Options.UsesTraces && !Options.TraceMapPath.empty() &&
      !statusOf(Opened.TraceMapPath))
    Found.push_back({NoteKind::MissingTraceMap, Opened.TraceMapPath});
  if (statusOf(Opened.Paths.absolute(".tia.yml")))
    Found.push_back({NoteKind::MisnamedSettings, ".tia.yml"});
  if (!Opened.Memos.Problem.empty())
    Found.push_back({NoteKind::UnusableIndex,
                     Opened.Paths.portable(Opened.Memos.Path),
                     Opened.Memos.Problem});
  return Found;
}

SelectOptions optionsOf(const Session &Active) {
  SelectOptions How{Active.Opened.Places};
  How.Places.IsFromRevision = Active.Base.IsFromRevision;
  How.Way = Active.Opened.Options.Way;
  How.Traces = Active.Traces.Tests.empty() ? nullptr : &Active.Traces;
  // The build tool is asked once, and only if the answer is needed.
  How.StaleHelpers =
      [&Active, Answers = std::make_shared<OnceEach<bool, std::string>>()] {
        return Answers->get(true, [&] {
          return whyHelpersAreStale(Active.Opened, Active.Current);
        });
      };
  return How;
}

ResultContext &Session::results() const {
  if (MadeResults)
    return *MadeResults;
  MadeResults = std::make_unique<ResultContext>(
      Current, Opened.Config, Opened.Places, Opened.Paths, Opened.Memos);
  if (Opened.Shared.isSet())
    MadeResults->connect(
        {Opened.Shared, helperPath("transfer", Opened.Options.Extraction)});
  return *MadeResults;
}

void borrowDurations(Session &Active) {
  if (!Active.Opened.Shared.isSet() || !Active.IsSurveyed)
    return;
  for (const Decision &Test : listTestsOf(Active.Current).Tests)
    if (uint64_t Known = Active.results().Shared->microsecondsOf(Test.id()))
      if (uint64_t &Own = Active.Base.Results[Test.id()].Microseconds; !Own)
        Own = Known;
}

std::optional<Note> storeNote(const Session &Active) {
  if (!Active.MadeResults || !Active.MadeResults->Shared)
    return std::nullopt;
  const auto &[What, Cause] = Active.MadeResults->Shared->Store.Problem;
  if (What == StoreProblem::None)
    return std::nullopt;
  return Note{What == StoreProblem::Damaged      ? NoteKind::DamagedStore
              : What == StoreProblem::Unwritable ? NoteKind::UnwritableStore
                                                 : NoteKind::UnreadableStore,
              Active.Opened.Shared.display(), Cause};
}

static ArrayRef<Result> carriedBy(const Baseline &Base) {
  if (Base.States.empty())
    return {};
  return Base.States.front().Passes;
}

const std::vector<Lookup> &lookUpIn(const Session &Active,
                                    const Selection &Chosen) {
  ResultContext &Context = Active.results();
  if (Context.Found.empty())
    Context.Found = lookUpResults(Chosen.Tests, Recall::Stores,
                                  carriedBy(Active.Base), Context);
  return Context.Found;
}

bool needsMigration(const Session &Active) {
  return Active.Base.IsLastRun &&
         llvm::any_of(Active.Base.States,
                      std::mem_fn(&Snapshot::PredatesResults));
}

static Memory memoryOf(const Session &Active) {
  return Active.Base.IsLastRun && !needsMigration(Active) ? Memory::LastRun
                                                          : Memory::Baseline;
}

/// Looking costs the fingerprints of all tests.
static bool isWorthLooking(const Session &Active, Recall From) {
  const Project &Opened = Active.Opened;
  return Opened.Options.Way == Strategy::Symbol &&
         (memoryOf(Active) == Memory::LastRun ||
          !carriedBy(Active.Base).empty() ||
          (From == Recall::Stores &&
           (Opened.Shared.isSet() ||
            statusOf(resultsPath(Opened.Paths.BuildDirectory)))));
}

bool mayHaveResults(const Session &Active) {
  return isWorthLooking(Active, Recall::Stores);
}

/// A team with a shared store needs no baseline, so its lack is no fall-back.
static void excuseAbsentBaseline(const Session &Active, Selection &Chosen) {
  Reason Absent{Cause::Problem, Active.Base.Problem};
  if (!Active.Base.IsAbsent || !Active.Opened.Shared.isSet())
    return;
  for (Decision &Test : Chosen.Tests)
    if (Test.Why == Absent)
      Test.Why = {Cause::NoSharedResult};
  if (Chosen.Summary == Absent) {
    Chosen.Summary = {Cause::NoSharedResult};
    Chosen.RunAll &=
        Active.results().Shared->Store.Problem.What == StoreProblem::Unreadable;
  }
}

void recallResults(const Session &Active, Selection &Chosen, Recall From) {
  const Project &Opened = Active.Opened;
  if (!Opened.Options.UsesPasses && Active.Base.IsLastRun)
    return Chosen.selectAll();
  excuseAbsentBaseline(Active, Chosen);
  if (!isWorthLooking(Active, From))
    return;
  ResultContext &Context = Active.results();
  std::vector<Lookup> Found =
      From == Recall::Stores
          ? lookUpIn(Active, Chosen)
          : lookUpResults(Chosen.Tests, From, carriedBy(Active.Base), Context);
  for (auto [Test, Own] : llvm::zip(Chosen.Tests, Found)) {
    auto [Owner, Position] = Context.find(Test);
    Digest Key = Context.keysOf(*Owner)[Position].Value;
    llvm::erase_if(Own.Matches, [&](const Result &Stored) {
      return Stored.Kind == ResultKind::Pass &&
             (!Opened.Options.UsesPasses ||
              (!Opened.Options.UsesTraces && Stored.Key != Key));
    });
  }
  applyResults(Chosen, Found, memoryOf(Active), Opened.Config);
  if (From == Recall::Stores)
    if (std::optional<Note> Problem = storeNote(Active))
      Chosen.Notes.push_back(*Problem);
  if (!Context.Store.Problem.empty())
    Chosen.Notes.push_back({NoteKind::UnusableResults,
                            Opened.Paths.portable(Context.Store.Path),
                            Context.Store.Problem});
}

Selection selectIn(const Session &Active, const SelectOptions &How,
                   Recall From) {
  SelectOptions Own = How;
  // The results need the same fingerprints, unless those have other leaves.
  if (isWorthLooking(Active, From) && !Active.Base.IsFromRevision &&
      How.Places.Workflow.empty() && How.Way == Strategy::Symbol)
    Own.Keys = &Active.results().Keys;
  Selection Result =
      selectTests(Active.Current, Active.Base, Active.Opened.Config, Own);
  recallResults(Active, Result, From);
  llvm::append_range(Result.Notes, warningsOf(Active));
  return Result;
}

Selection listAllIn(const Session &Active) {
  Selection Result = listTestsOf(Active.Current);
  Result.Notes = warningsOf(Active);
  Result.Way = Active.Opened.Options.Way;
  for (const Program &P : Active.Current.Programs)
    if (P.IsUnderTest && !P.Problem.empty())
      Result.Notes.push_back({NoteKind::Quoted, P.Problem});
  return Result;
}

std::set<TestId> unprovenTests(const Session &Active, const Selection &Chosen,
                               const BaselineChoice &Choice) {
  const Project &Opened = Active.Opened;
  SelectOptions How = optionsOf(Active);
  if (How.Way == Strategy::Convention)
    How.Way = Strategy::Project;
  else if (Choice.SnapshotFile.empty() && !Active.Base.IsFromRevision)
    return {};
  std::set<TestId> Unproven;
  for (const Decision &Test :
       selectTests(Active.Current, lastRunBaseline(Opened.Paths.BuildDirectory),
                   Opened.Config, How)
           .Tests)
    if (Test.IsSelected)
      Unproven.insert(Test.id());
  for (const Decision &Test : Chosen.Tests)
    if (Test.IsSelected)
      Unproven.erase(Test.id());
  return Unproven;
}

} // namespace tia
