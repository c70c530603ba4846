#include "selector/report/Status.h"
#include "cli/Commands.h"
#include "selector/report/Hubs.h"

namespace tia::cli {

Expected<Exit> status(const Arguments &Args) {
  Expected<std::unique_ptr<Project>> Opened =
      Project::open(withProgress(Args.Project));
  if (!Opened)
    return Opened.takeError();
  if (Args.Hubs) {
    Expected<Hubs> Found = findHubs(**Opened, Args.Against);
    if (!Found)
      return Found.takeError();
    return finish(Args, reportHubs(*Found, (*Opened)->Paths, Args.Form),
                  Exit::Success);
  }
  Status Found = examine(**Opened, Args.Against);
  return finish(Args, reportStatus(Found, Args.Form),
                Found.IsUsable ? Exit::Success : Exit::Failure);
}

} // namespace tia::cli
