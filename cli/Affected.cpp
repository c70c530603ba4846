#include "cli/Commands.h"
#include "selector/report/SelectionReport.h"

namespace tia::cli {

Expected<Exit> affected(const Arguments &Args) {
  Expected<Session &> Current = openSession(Args);
  if (!Current)
    return Current.takeError();
  Project &Surveyed = Current->Surveyed;
  Selection Chosen = Surveyed.select(Current->Base, Surveyed.selectOptions());
  if (Args.All)
    Chosen.selectAll();
  printNotes(Chosen.Notes);
  return finish(Args, reportSelection(Chosen, Surveyed.Paths, Args.Form),
                exitFor(Args, Chosen));
}

} // namespace tia::cli
