#include "cli/Commands.h"
#include "selector/report/RunSummary.h"

namespace tia::cli {

Expected<Exit> run(const Arguments &Args) {
  if (Args.DryRun)
    return affected(Args);
  Expected<Session &> Current = openSession(Args);
  if (!Current)
    return Current.takeError();
  Expected<Selection> Chosen = choose(Args, *Current);
  if (!Chosen)
    return Chosen.takeError();
  Expected<RunReport> Report =
      runAndSave(Args, *Current, *Chosen, Scope::Selected);
  if (!Report)
    return Report.takeError();
  return finish(Args,
                reportRun(*Chosen, *Report, Current->Base.Results,
                          Current->Surveyed.Paths, Args.Form),
                Report->succeeded() ? exitFor(Args, *Chosen) : Exit::Failure);
}

} // namespace tia::cli
