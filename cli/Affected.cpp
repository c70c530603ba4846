#include "cli/Commands.h"
#include "selector/report/Formats.h"
#include "support/Files.h"

namespace tia::cli {

Expected<Exit> affected(const Arguments &Args) {
  if (Args.FormatName == "targets")
    return printTargets(Args);
  Expected<Session &> Current = openSession(Args);
  if (!Current)
    return Current.takeError();
  Expected<Selection> Chosen = choose(Args, *Current);
  if (!Chosen)
    return Chosen.takeError();
  printNotes(notesOf(*Chosen, Current->Surveyed.Paths));

  const SelectionFormat &Form =
      *llvm::find_if(SelectionFormats, [&](const SelectionFormat &F) {
        return F.Name == Args.FormatName;
      });
  std::string Text =
      Form.Write({*Chosen, Current->Surveyed, Current->Base.Results});
  if (StringRef File =
          Form.Destination ? std::getenv(Form.Destination) : nullptr;
      !File.empty())
    if (Error Failed = appendToFile(File, Text))
      return Failed;
  return finish(Args, Text, exitFor(Args, *Chosen));
}

} // namespace tia::cli
