#include "cli/Commands.h"
#include "indexer/build/Files.h"
#include "selector/report/RunSummary.h"
#include "selector/report/SelectionReport.h"
#include "llvm/Support/BuryPointer.h"

namespace tia::cli {

Expected<Session &> openSession(const Arguments &Args) {
  Expected<std::unique_ptr<Project>> Opened = Project::open(Args.Project);
  if (!Opened)
    return Opened.takeError();
  if (Error Failed = (*Opened)->survey())
    return Failed;
  // Freeing a million symbols one by one would only cost time.
  auto *Current = new Session{**Opened, (*Opened)->baseline(Args.SnapshotFile)};
  llvm::BuryPointer(std::move(*Opened));
  llvm::BuryPointer(Current);
  return *Current;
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

RunReport runAndSave(const Arguments &Args, Session &Current,
                     const Selection &Chosen, Scope Which) {
  printNotes(Chosen.Notes);
  printNotes({headline(Chosen)});
  RunReport Report;
  {
    ProgressPrinter Progress(Current.Surveyed.Paths, llvm::errs());
    Report = runTests(Chosen, Which, Args.Project.Jobs, Progress);
  }
  // The results stand. The next run is compared with an older one, which
  // selects more.
  if (!Args.NoSave)
    if (Error Failed = Current.Surveyed.saveAsLastRun(
            historyAfter(Chosen, Report, Current.Base.Results)))
      printNotes(
          {"the baseline stays as it was: " + toString(std::move(Failed))});
  return Report;
}

} // namespace tia::cli
