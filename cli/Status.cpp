#include "selector/report/Status.h"
#include "cli/Commands.h"

namespace tia::cli {

Expected<Exit> status(const Arguments &Args) {
  Expected<std::unique_ptr<Project>> Opened =
      Project::open(withProgress(Args.Project));
  if (!Opened)
    return Opened.takeError();
  Status Found = examine(**Opened, Args.Against);
  return finish(Args, reportStatus(Found, Args.Form),
                Found.IsUsable ? Exit::Success : Exit::Failure);
}

} // namespace tia::cli
