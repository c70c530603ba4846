#include "cli/Commands.h"
#include "selector/graph/GraphCache.h"
#include "selector/report/JUnit.h"
#include "selector/report/RunSummary.h"
#include "selector/report/SelectionReport.h"
#include "selector/run/HiddenFailures.h"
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

Expected<Session &> openSession(const Arguments &Args) {
  Expected<std::unique_ptr<Project>> Opened =
      Project::open(withProgress(Args.Project));
  if (!Opened)
    return Opened.takeError();
  // Freeing a million symbols one by one would only cost time.
  auto *Current = new Session{**Opened};
  llvm::BuryPointer(std::move(*Opened));
  llvm::BuryPointer(Current);

  Project &Surveyed = Current->Surveyed;
  BaselineChoice Against = Args.Against;
  Against.UsesLocalResults = Args.Shard.empty();
  Against.OnlyResults |= Args.All;
  if (Error Failed =
          Args.PlanFile.empty()
              ? Surveyed.surveyAgainst(Against).moveInto(Current->Base)
              : Surveyed.surveyTests())
    return Failed;
  return *Current;
}

Expected<Selection> choose(const Arguments &Args, Session &Current) {
  Project &Surveyed = Current.Surveyed;
  Expected<Selection> Chosen =
      !Args.PlanFile.empty() ? loadPlan(Args.PlanFile, Surveyed.Now,
                                        Surveyed.Paths, Current.Base.Results)
      : Args.All             ? Surveyed.listAll()
                 : Surveyed.select(Current.Base, Surveyed.selectOptions());
  if (Chosen && Args.All)
    Chosen->selectAll();
  if (!Chosen || Args.Shard.empty())
    return Chosen;
  Expected<Shard> Own = parseShard(Args.Shard);
  if (!Own)
    return Own.takeError();
  keepShard(*Chosen, *Own, Current.Base.Results);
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

Expected<RunReport> runAndSave(const Arguments &Args, Session &Current,
                               const Selection &Chosen, Scope Which) {
  // An old report must not outlive a run that is killed.
  if (!Args.JUnitFile.empty())
    if (Error Failed = writeAtomically(Args.JUnitFile, ""))
      return Failed;
  Project &Surveyed = Current.Surveyed;
  printNotes(notesOf(Chosen, Surveyed.Paths));
  printNotes({headline(Chosen, Surveyed.Paths)});
  const History &Past = Current.Base.Results;
  auto CanHide = [&](const Program &Subject) {
    if (!Args.savesRun())
      return false;
    Layout Places = Surveyed.layout();
    GraphCache Graphs(Surveyed.Config, Places);
    return canHideFailure(
        Subject, Graphs.graphOf(Subject, Surveyed.Now, StartUpView::Whole));
  };
  RunReport Report;
  {
    ProgressPrinter Progress(Surveyed.Paths, llvm::errs());
    Report = runTests(Chosen,
                      {Surveyed.Paths, Surveyed.Options.Filter, Past,
                       Args.Project.Jobs, Args.TimeoutSeconds},
                      {Which, Args.Retries, CanHide}, Progress);
  }
  printNotes(runNotes(Chosen, Report, Surveyed.Paths));

  History Next = historyAfter(Chosen, Report, Past);
  // A failure among the tests that were left out still stands.
  if (!Surveyed.Options.coversAllTests())
    Next.insert(Past.begin(), Past.end());
  // The results stand. The next run is compared with an older one, which
  // selects more.
  if (Args.savesRun())
    if (Error Failed = Surveyed.saveAsLastRun(
            std::move(Next),
            Which == Scope::All || Args.All
                ? std::set<TestId>()
                : Surveyed.unprovenTests(Chosen, Args.Against)))
      printNotes(
          {"the baseline stays as it was: " + toString(std::move(Failed))});
  if (!Args.JUnitFile.empty())
    if (Error Failed = writeAtomically(
            Args.JUnitFile, reportJUnit(Chosen, Report, Surveyed.Paths)))
      return Failed;
  return Report;
}

} // namespace tia::cli
