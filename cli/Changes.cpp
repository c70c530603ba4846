#include "cli/Commands.h"
#include "selector/report/SelectionReport.h"

namespace tia::cli {

Expected<Exit> changes(const Arguments &Args) {
  Expected<Session &> Current = openSession(Args);
  if (!Current)
    return Current.takeError();
  Project &Surveyed = Current->Surveyed;
  SelectOptions How = Surveyed.selectOptions();
  How.CompareAllBinaries = true;
  Selection Chosen = Surveyed.select(Current->Base, How);
  printNotes(describe(Surveyed.warnings(), Surveyed.Paths));
  return finish(Args, reportChanges(Chosen, Surveyed.Paths, Args.Form),
                exitFor(Args, Chosen));
}

} // namespace tia::cli
