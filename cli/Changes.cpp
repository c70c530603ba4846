#include "cli/Commands.h"
#include "selector/report/SelectionReport.h"

namespace tia::cli {

Expected<Exit> changes(const Arguments &Args) {
  Expected<Session &> Active = openSession(Args);
  if (!Active)
    return Active.takeError();
  const Workspace &Paths = Active->Opened.Paths;
  SelectOptions How = optionsOf(*Active);
  How.CompareAllBinaries = true;
  Selection Chosen = selectIn(*Active, How);
  printNotes(describe(warningsOf(*Active), Paths));
  return finish(Args, reportChanges(Chosen, Paths, Args.Form),
                exitFor(Args, Chosen));
}

} // namespace tia::cli
