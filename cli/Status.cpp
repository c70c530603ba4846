#include "selector/report/Status.h"
#include "cli/Commands.h"
#include "selector/report/Hubs.h"

namespace tia::cli {

Expected<Exit> status(const Arguments &Args) {
  Expected<Project &> Opened = openProject(Args);
  if (!Opened)
    return Opened.takeError();
  if (Args.Hubs) {
    const std::string &File = Args.Against.SnapshotFile;
    Expected<Session> Active =
        readProject(*Opened, {.SnapshotFile = File, .IsLastRun = File.empty()});
    if (!Active)
      return Active.takeError();
    return finish(Args, reportHubs(findHubs(*Active), Opened->Paths, Args.Form),
                  Exit::Success);
  }
  Status Found = examine(*Opened, Args.Against);
  return finish(Args, reportStatus(Found, Args.Form),
                Found.IsUsable ? Exit::Success : Exit::Failure);
}

} // namespace tia::cli
