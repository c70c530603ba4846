#include "cli/Commands.h"
#include "selector/report/JUnit.h"
#include "selector/report/RunSummary.h"

namespace tia::cli {

static Expected<Exit> reportNothing(const Arguments &Args) {
  Selection None{.Summary = Reason{Cause::NothingBuilt}};
  Workspace Unused;
  if (!Args.JUnitFile.empty())
    if (Error Failed =
            writeAtomically(Args.JUnitFile, reportJUnit(None, {}, Unused)))
      return Failed;
  return finish(Args,
                Args.Form == Format::Json
                    ? reportRun(None, {}, {}, Unused, Args.Form)
                    : "Nothing to run: " + summaryOf(None, Unused) + ".\n",
                Exit::Success);
}

Expected<Exit> run(const Arguments &Given) {
  Arguments Args = Given;
  if (Args.Build)
    if (Error Failed = buildForRun(Args))
      return Failed;
  if (Args.Project.OnlyBuilt && Args.Project.OnlyBuilt->empty())
    return reportNothing(Args);
  if (Args.DryRun)
    return affected(Args);

  Expected<Session &> Active = openSession(Args);
  if (!Active)
    return Active.takeError();
  Expected<Selection> Chosen = choose(Args, *Active);
  if (!Chosen)
    return Chosen.takeError();
  Expected<RunReport> Report =
      runAndSave(Args, *Active, *Chosen, Scope::Selected);
  if (!Report)
    return Report.takeError();
  return finish(Args,
                reportRun(*Chosen, *Report, Active->Base.Results,
                          Active->Opened.Paths, Args.Form),
                Report->succeeded() ? exitFor(Args, *Chosen) : Exit::Failure);
}

} // namespace tia::cli
