#include "cli/Commands.h"
#include "selector/report/RunSummary.h"

namespace tia::cli {

Expected<Exit> audit(const Arguments &Args) {
  Expected<Session &> Active = openSession(Args);
  if (!Active)
    return Active.takeError();

  Selection Chosen = selectIn(*Active, optionsOf(*Active));
  Expected<RunReport> Report = runAndSave(Args, *Active, Chosen, Scope::All);
  if (!Report)
    return Report.takeError();
  return finish(Args,
                reportAudit(Chosen, *Report, Active->Opened.Paths, Args.Form),
                Report->succeeded() ? exitFor(Args, Chosen) : Exit::Failure);
}

} // namespace tia::cli
