#include "cli/Commands.h"
#include "selector/report/RunSummary.h"

namespace tia::cli {

Expected<Exit> audit(const Arguments &Args) {
  Expected<Session &> Current = openSession(Args);
  if (!Current)
    return Current.takeError();
  Project &Surveyed = Current->Surveyed;
  Selection Chosen = Surveyed.select(Current->Base, Surveyed.selectOptions());
  Expected<RunReport> Report = runAndSave(Args, *Current, Chosen, Scope::All);
  if (!Report)
    return Report.takeError();
  return finish(Args, reportAudit(Chosen, *Report, Surveyed.Paths, Args.Form),
                Report->succeeded() ? exitFor(Args, Chosen) : Exit::Failure);
}

} // namespace tia::cli
