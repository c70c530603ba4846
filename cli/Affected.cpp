#include "cli/Commands.h"
#include "selector/report/Formats.h"
#include "selector/untested/Untested.h"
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
  // "0 tests selected" must not read as good news.
  if (Args.FormatName == "markdown" || Args.wantsPage() ||
      (Args.FormatName == "human" && Chosen->countSelected() == 0))
    addUntestedChanges(*Active, *Chosen);
  printNotes(notesOf(*Chosen, Active->Opened.Paths));

  const SelectionFormat &Form =
      *llvm::find_if(SelectionFormats, [&](const SelectionFormat &F) {
        return F.Name == Args.FormatName;
      });
  Printable Subject{*Chosen, Active->Opened, Active->Current,
                    Active->Base.Results};
  std::string Text = Form.Write(Subject);
  // As in `tia run --dry-run --html FILE`.
  if (!Args.HtmlFile.empty())
    if (Error Failed = writeAtomically(Args.HtmlFile, formatHtml(Subject)))
      return Failed;
  if (StringRef File =
          Form.Destination ? std::getenv(Form.Destination) : nullptr;
      !File.empty())
    if (Error Failed = appendToFile(File, Text))
      return Failed;
  return finish(Args, Text, exitFor(Args, *Chosen));
}

} // namespace tia::cli
