#include "cli/Commands.h"

namespace tia::cli {

Expected<Exit> snapshot(const Arguments &Args) {
  Expected<Session &> Current = openSession(Args);
  if (!Current)
    return Current.takeError();
  Expected<Strings> Notes =
      Current->Surveyed.saveSnapshot(Args.OutputFile, Current->Base.Results);
  if (!Notes)
    return Notes.takeError();
  printNotes(*Notes);
  return Exit::Success;
}

} // namespace tia::cli
