#include "cli/Commands.h"
#include "selector/report/RunSummary.h"

namespace tia::cli {

Expected<Exit> run(const Arguments &Args) {
  if (Args.DryRun)
    return affected(Args);
  Expected<Session &> Current = openSession(Args);
  if (!Current)
    return Current.takeError();
  Project &Surveyed = Current->Surveyed;
  Selection Chosen = Surveyed.select(Current->Base, Surveyed.selectOptions());
  if (Args.All)
    Chosen.selectAll();
  RunReport Report = runAndSave(Args, *Current, Chosen, Scope::Selected);
  return finish(Args,
                reportRun(Chosen, Report, Current->Base.Results, Surveyed.Paths,
                          Args.Form),
                Report.succeeded() ? exitFor(Args, Chosen) : Exit::Failure);
}

} // namespace tia::cli
