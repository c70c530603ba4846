#include "cli/Commands.h"
#include "selector/report/Formats.h"
#include "support/Files.h"

namespace tia::cli {

Expected<Exit> affected(const Arguments &Args) {
  if (Args.FormatName == "targets")
    return printTargets(Args);
  Expected<Session &> Active = openSession(Args);
  if (!Active)
    return Active.takeError();
  Expected<Selection> Chosen = choose(Args, *Active);
  if (!Chosen)
    return Chosen.takeError();
  printNotes(notesOf(*Chosen, Active->Opened.Paths));

  const SelectionFormat &Form =
      *llvm::find_if(SelectionFormats, [&](const SelectionFormat &F) {
        return F.Name == Args.FormatName;
      });
  std::string Text = Form.Write(
      {*Chosen, Active->Opened, Active->Current, Active->Base.Results});
  if (StringRef File =
          Form.Destination ? std::getenv(Form.Destination) : nullptr;
      !File.empty())
    if (Error Failed = appendToFile(File, Text))
      return Failed;
  return finish(Args, Text, exitFor(Args, *Chosen));
}

} // namespace tia::cli
