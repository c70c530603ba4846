#include "cli/Commands.h"
#include "selector/report/RunSummary.h"
#include "selector/report/TraceSummary.h"

namespace tia::cli {

Expected<Exit> trace(const Arguments &Args) {
  Expected<std::unique_ptr<Project>> Opened =
      Project::open(withProgress(Args.Project));
  if (!Opened)
    return Opened.takeError();
  Project &Surveyed = **Opened;
  if (Error Failed = Surveyed.survey())
    return Failed;
  std::optional<ProgressPrinter> Progress(std::in_place, Surveyed.Paths,
                                          llvm::errs());
  Expected<TraceReport> Report =
      traceTests(Surveyed, Args.All ? Scope::All : Scope::Selected, *Progress);
  Progress.reset();
  if (!Report)
    return Report.takeError();
  return finish(Args, reportTrace(*Report, Surveyed, Args.Form),
                Report->Run.succeeded() ? Exit::Success : Exit::Failure);
}

} // namespace tia::cli
