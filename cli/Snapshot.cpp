#include "cli/Commands.h"

namespace tia::cli {

Expected<Exit> snapshot(const Arguments &Args) {
  Arguments Own = Args;
  Own.Against.IsLastRun = true;
  Own.Against.OnlyResults = true;
  Own.Project.UsesTraces = false;
  Expected<Session &> Active = openSession(Own);
  if (!Active)
    return Active.takeError();
  if (Error Failed = saveAsSnapshot(Active->Current, Active->Base.Results,
                                    Args.OutputFile))
    return Failed;
  Selection All = listAllIn(*Active);
  printNotes(describe(All.Notes, Active->Opened.Paths));
  printNotes({"Saved " + counted(All.Tests.size(), "test") + " and " +
              counted(unitsOf(Active->Current).size(), "unit") + " to " +
              Args.OutputFile + "."});
  return Exit::Success;
}

} // namespace tia::cli
