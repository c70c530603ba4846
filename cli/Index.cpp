#include "cli/Commands.h"
#include "indexer/scan/IndexUpdate.h"
#include "selector/report/IndexSummary.h"

namespace tia::cli {

Expected<Exit> index(const Arguments &Args) {
  Expected<Project &> Opened = openProject(Args);
  if (!Opened)
    return Opened.takeError();
  StandIns &Parsed = Opened->Reader.Parsed;
  Expected<IndexReport> Report = Parsed.indexAll();
  if (!Report)
    return Report.takeError();
  updateIndex(listBuildDirectory(Opened->Paths, *Opened->Rules), Opened->Reader,
              *Opened->Rules, Opened->Paths, Opened->Memos);
  Opened->Memos.flush();
  printNotes(Parsed.notes());
  return finish(Args, reportIndex(*Report, Parsed.notes(), Args.Form),
                Exit::Success);
}

} // namespace tia::cli
