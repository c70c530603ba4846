#include "cli/Commands.h"
#include "selector/report/Formats.h"
#include "selector/report/JUnit.h"
#include "selector/report/RunSummary.h"
#include "selector/report/Summary.h"
#include "selector/untested/Untested.h"

namespace tia::cli {

static Expected<Exit> reportNothing(const Arguments &Args) {
  Selection None{.Summary = Reason{Cause::NothingBuilt}};
  Workspace Unused;
  if (!Args.JUnitFile.empty())
    if (Error Failed =
            writeAtomically(Args.JUnitFile, reportJUnit(None, {}, Unused)))
      return Failed;
  if (!Args.HtmlFile.empty())
    if (Error Failed = writeAtomically(Args.HtmlFile, formatEmptyRunHtml(None)))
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
  // An old page must not outlive a run that is killed.
  if (!Args.HtmlFile.empty())
    if (Error Failed = writeAtomically(Args.HtmlFile, ""))
      return Failed;
  Expected<RunReport> Report =
      runAndSave(Args, *Active, *Chosen, Scope::Selected);
  if (!Report)
    return Report.takeError();
  // Only now, since the run has shown what its tests start and enter.
  printNotes(
      describe(addUntestedChanges(*Active, *Chosen), Active->Opened.Paths));
  Printable Subject{*Chosen, Active->Opened, Active->Current,
                    Active->Base.Results};
  if (!Args.HtmlFile.empty())
    if (Error Failed =
            writeAtomically(Args.HtmlFile, formatRunHtml(Subject, *Report)))
      return Failed;
  return finish(Args,
                reportRun(*Chosen, *Report, Active->Base.Results,
                          Active->Opened.Paths, Args.Form),
                Report->succeeded() ? exitFor(Args, *Chosen) : Exit::Failure);
}

} // namespace tia::cli
