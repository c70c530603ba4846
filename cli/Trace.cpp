#include "cli/Commands.h"
#include "selector/report/RunSummary.h"
#include "selector/report/TraceSummary.h"

namespace tia::cli {

Expected<Exit> trace(const Arguments &Args) {
  Expected<Project &> Opened = openProject(Args);
  if (!Opened)
    return Opened.takeError();
  Expected<Session> Active = readProject(*Opened);
  if (!Active)
    return Active.takeError();
  std::optional<ProgressPrinter> Progress(std::in_place, Opened->Paths,
                                          llvm::errs());
  Expected<TraceReport> Report =
      traceTests(*Active, Args.All ? Scope::All : Scope::Selected, *Progress);
  Progress.reset();
  if (!Report)
    return Report.takeError();
  if (!Report->ResultsProblem.empty())
    printNotes({Report->ResultsProblem});
  return finish(Args, reportTrace(*Report, *Opened, Args.Form),
                Report->Run.succeeded() ? Exit::Success : Exit::Failure);
}

} // namespace tia::cli
