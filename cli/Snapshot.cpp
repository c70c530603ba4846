#include "cli/Commands.h"

namespace tia::cli {

Expected<Exit> snapshot(const Arguments &Args) {
  Arguments Own = Args;
  Own.Against.IsLastRun = true;
  Own.Against.OnlyResults = true;
  Own.Project.UsesTraces = false;
  Expected<Session &> Current = openSession(Own);
  if (!Current)
    return Current.takeError();
  Expected<Strings> Notes =
      Current->Surveyed.saveSnapshot(Args.OutputFile, Current->Base.Results);
  if (!Notes)
    return Notes.takeError();
  Current->Surveyed.storeLayers();
  printNotes(*Notes);
  return Exit::Success;
}

} // namespace tia::cli
