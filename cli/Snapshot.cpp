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
  Expected<std::vector<Note>> Notes =
      Current->Surveyed.saveSnapshot(Args.OutputFile, Current->Base.Results);
  if (!Notes)
    return Notes.takeError();
  const Snapshot &Saved = Current->Surveyed.Now;
  printNotes(describe(*Notes, Current->Surveyed.Paths));
  printNotes({"Saved " + counted(listTestsOf(Saved).Tests.size(), "test") +
              " and " + counted(unitsOf(Saved).size(), "unit") + " to " +
              Args.OutputFile + "."});
  return Exit::Success;
}

} // namespace tia::cli
