#include "cli/Commands.h"
#include "selector/graph/GraphCache.h"
#include "selector/report/JUnit.h"
#include "selector/report/RunSummary.h"
#include "selector/report/SelectionReport.h"
#include "selector/report/Summary.h"
#include "selector/run/HiddenFailures.h"
#include "selector/run/NewResults.h"
#include "selector/run/Plan.h"
#include "selector/run/Shards.h"
#include "support/Files.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/Path.h"

namespace tia::cli {

ProjectOptions withProgress(ProjectOptions Options) {
  Options.Extraction.Jobs = Options.Jobs;
  Options.Extraction.OnProgress =
      [Line = std::make_shared<ProgressLine>(llvm::errs())](
          size_t Done, size_t Total, StringRef Source) {
        Line->show(Done, Total,
                   "parsing " + llvm::sys::path::filename(Source).str());
        if (Done == Total)
          Line->clear();
      };
  return Options;
}

/// Freeing a million symbols one by one would only cost time.
template <class T> static T &keepForEver(std::unique_ptr<T> Value) {
  T &Kept = *Value;
  llvm::BuryPointer(std::move(Value));
  return Kept;
}

Expected<Project &> openProject(const Arguments &Args) {
  auto Opened = tia::openProject(withProgress(Args.Project));
  if (!Opened)
    return Opened.takeError();
  return keepForEver(std::move(*Opened));
}

Expected<Session &> openSession(const Arguments &Args) {
  Expected<Project &> Opened = openProject(Args);
  if (!Opened)
    return Opened.takeError();
  if (!Args.PlanFile.empty()) {
    // A job that has only the programs can run them, but has no fingerprints.
    if (!Opened->SharedProblem.empty())
      return failure(Opened->SharedProblem);
    if (auto Whole = llvm::expectedToOptional(readProject(*Opened)))
      return keepForEver(std::make_unique<Session>(std::move(*Whole)));
    Expected<Survey> Tests = surveyTests(*Opened);
    if (!Tests)
      return Tests.takeError();
    return keepForEver(std::make_unique<Session>(Session{
        .Opened = *Opened, .Current = std::move(*Tests), .IsSurveyed = false}));
  }
  BaselineChoice Against = Args.Against;
  Against.UsesLocalResults = Args.Shard.empty();
  Against.OnlyResults |= Args.All;
  Expected<Session> Active = readProject(*Opened, Against);
  if (!Active)
    return Active.takeError();
  return keepForEver(std::make_unique<Session>(std::move(*Active)));
}

Expected<dead::PathFilter> pathFilterOf(const Arguments &Args) {
  dead::PathFilter Filter;
  for (auto [Option, Texts, Into] :
       {std::tuple("--only", &Args.Only, &Filter.Only),
        std::tuple("--exclude", &Args.Exclude, &Filter.Exclude)})
    for (const std::string &Text : *Texts) {
      Expected<Glob> Parsed = Glob::forPaths(Text);
      if (!Parsed)
        return failure("bad pattern `" + Text + "` for " + Option + ": " +
                       toString(Parsed.takeError()) + ".");
      Into->push_back(std::move(*Parsed));
    }
  return Filter;
}

Expected<Selection> choose(const Arguments &Args, Session &Active) {
  bool IsPlanned = !Args.PlanFile.empty();
  SelectOptions How = optionsOf(Active);
  if (Args.wantsPage())
    How.Explain = [](const TestCase &) { return true; };
  Expected<Selection> Chosen =
      IsPlanned ? loadPlan(Args.PlanFile, Active.Current, Active.Opened.Paths,
                           Active.Base.Results)
      : Args.All
          ? listAllIn(Active)
          : selectIn(Active, How,
                     Args.Shard.empty() ? Recall::Stores : Recall::OnlyCarried);
  if (!Chosen)
    return Chosen;
  if (Args.All)
    Chosen->selectAll();
  if (!Args.Shard.empty()) {
    Expected<Shard> Own = parseShard(Args.Shard);
    if (!Own)
      return Own.takeError();
    if (Active.Opened.Shared.isSet() && !IsPlanned)
      keepSharedShard(*Chosen, *Own, Active,
                      !Args.All && Args.Project.UsesPasses);
    else
      keepShard(*Chosen, *Own, weightsOf(*Chosen, Active.Base.Results));
    // Only now, since each machine finds other results.
    if (!Args.All && !IsPlanned)
      recallResults(Active, *Chosen, Recall::Stores);
  }
  borrowDurations(Active);
  return Chosen;
}

Expected<Exit> finish(const Arguments &Args, StringRef Result, Exit Status) {
  if (!Args.OutputFile.empty() && Args.OutputFile != "-") {
    if (Error Failed = writeAtomically(Args.OutputFile, Result))
      return Failed;
    return Status;
  }
  llvm::raw_fd_ostream &Out = llvm::outs();
  Out << Result;
  Out.flush();
  if (std::error_code Code = Out.error()) {
    Out.clear_error();
    return failure("cannot write the result: " + Code.message() + ".");
  }
  return Status;
}

void printNotes(const Strings &Notes) {
  // A log with hundreds of notes hides its own point. JSON has them all.
  constexpr size_t Most = 20;
  for (const std::string &Note : ArrayRef(Notes).take_front(Most))
    llvm::errs() << "tia: " + printable(Note) + "\n";
  if (Notes.size() > Most)
    llvm::errs() << "tia: " << counted(Notes.size() - Most, "more note")
                 << "; see --format json.\n";
}

Exit exitFor(const Arguments &Args, const Selection &Chosen) {
  return Args.ExitCodeOnRunAll && Chosen.RunAll ? Exit::RanAll : Exit::Success;
}

Expected<RunReport> runAndSave(const Arguments &Args, Session &Active,
                               Selection &Chosen, Scope Which) {
  // An old report must not outlive a run that is killed.
  if (!Args.JUnitFile.empty())
    if (Error Failed = writeAtomically(Args.JUnitFile, ""))
      return Failed;
  Project &Opened = Active.Opened;
  const History &Past = Active.Base.Results;
  Keeping What =
      Args.NoSave || !Active.IsSurveyed || !needsRecords(Opened.Options.Way)
          ? Keeping::OnlyFailures
          : Keeping::All;
  if (Error Failed = resultsSizeLimit().takeError())
    return Failed;
  if (What == Keeping::All || (Active.IsSurveyed && Opened.Shared.isSet()))
    lookUpIn(Active, Chosen);
  if (std::optional<Note> Problem = storeNote(Active))
    Chosen.Notes.push_back(*Problem);
  printNotes(notesOf(Chosen, Opened.Paths));
  if (!Active.IsSurveyed && !Args.NoSave)
    printNotes({"This job stores no passes: that needs the whole build, with "
                "its objects, and up to date."});
  printNotes({headline(Chosen, Opened.Paths)});
  auto CanHide = [&](const Program &Subject) {
    if (!Args.savesRun() && What != Keeping::All)
      return false;
    GraphCache Graphs(Opened.Config, Opened.Places);
    return canHideFailure(
        Subject, Graphs.graphOf(Subject, Active.Current, StartUpView::Whole));
  };
  RunReport Report;
  {
    ProgressPrinter Progress(Opened.Paths, llvm::errs());
    Report = runTests(Chosen,
                      {Opened.Paths, Opened.Options.Filter, Past,
                       Args.Project.Jobs, Args.TimeoutSeconds},
                      {Which, Args.Retries, CanHide, Args.Splits}, Progress);
  }
  printNotes(runNotes(Chosen, Report, Opened.Paths));

  History Next = historyAfter(Chosen, Report, Past);
  // A failure among the tests that were left out still stands.
  if (!Opened.Options.coversAllTests())
    Next.insert(Past.begin(), Past.end());
  // The verdicts stand. The next run is compared with an older one, which
  // selects more.
  if (Error Lost = storeResults(Active, Chosen, Report, What)) {
    printNotes({"the baseline stays as it was: cannot store the results: " +
                toString(std::move(Lost))});
  } else if (Args.savesRun())
    if (Error Failed =
            saveAsLastRun(Opened, Active.Current, std::move(Next),
                          Which == Scope::All || Args.All
                              ? std::set<TestId>()
                              : unprovenTests(Active, Chosen, Args.Against)))
      printNotes(
          {"the baseline stays as it was: " + toString(std::move(Failed))});
  if (std::optional<Note> Problem = storeNote(Active);
      Problem && !llvm::is_contained(Chosen.Notes, *Problem))
    printNotes(describe(Chosen.Notes.emplace_back(*Problem), Opened.Paths));
  if (!Args.JUnitFile.empty())
    if (Error Failed = writeAtomically(
            Args.JUnitFile, reportJUnit(Chosen, Report, Opened.Paths)))
      return Failed;
  return Report;
}

} // namespace tia::cli
