#include "cli/Commands.h"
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
  printNotes(Parsed.notes());
  return finish(Args, reportIndex(*Report, Parsed.notes(), Args.Form),
                Exit::Success);
}

} // namespace tia::cli
