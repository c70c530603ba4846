#include "selector/run/Runners.h"
#include "support/Files.h"

namespace tia {

std::string launcherPath() {
  static const std::string Path =
      realPath(realPath("/proc/self/exe") + "/../../libexec/tia/launch");
  return Path;
}

Command supervised(Command Run) {
  Run.Words = Run.line();
  Run.Launcher = {launcherPath(), "--runner"};
  for (const Framework *Known : allFrameworks())
    for (StringRef Name : Known->harmfulVariables())
      Run.Environment.try_emplace(Name.str(), std::nullopt);
  return Run;
}

Error checkRunnerEnd(StringRef Runner, const Outcome &Exit, bool HasFailures,
                     const Transcript &Said) {
  if (Exit.succeeded() || interruption() || (HasFailures && !Exit.Signal))
    return Error::success();
  std::string Text = Said.text();
  return failure(Runner + " " + Exit.describe() + "\n" +
                 StringRef(Text).take_back(2000));
}

} // namespace tia
