#include "cli/Commands.h"
#include "support/Files.h"

namespace tia::cli {

Expected<Exit> snapshot(const Arguments &Args) {
  Arguments Own = Args;
  Own.Against.IsLastRun = true;
  Own.Against.OnlyResults = true;
  Own.Project.UsesTraces = false;
  Expected<Session &> Active = openSession(Own);
  if (!Active)
    return Active.takeError();
  Selection All = listAllIn(*Active);
  if (needsRecords(Own.Project.Way) &&
      (Active->Opened.Shared.isSet() ||
       statusOf(resultsPath(Active->Opened.Paths.BuildDirectory))))
    for (const Lookup &Known : lookUpIn(*Active, All))
      if (const Result *Pass = Known.pass())
        Active->Current.Passes.push_back(*Pass);
  if (Error Failed = saveAsSnapshot(Active->Current, Active->Base.Results,
                                    Args.OutputFile))
    return Failed;
  printNotes(describe(All.Notes, Active->Opened.Paths));
  printNotes({"Saved " + counted(All.Tests.size(), "test") + " and " +
              counted(unitsOf(Active->Current).size(), "unit") + " to " +
              Args.OutputFile + "."});
  return Exit::Success;
}

} // namespace tia::cli
