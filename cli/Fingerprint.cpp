#include "cli/Commands.h"
#include "selector/report/FingerprintReport.h"

namespace tia::cli {

Expected<Exit> fingerprint(const Arguments &Args) {
  Arguments Own = Args;
  Own.Against.OnlyResults = true;
  Own.Project.UsesTraces = false;
  Expected<Session &> Active = openSession(Own);
  if (!Active)
    return Active.takeError();
  const Project &Opened = Active->Opened;
  Expected<std::string> Answer =
      reportFingerprints(Active->Current, Opened.Config, Opened.Places,
                         Opened.Paths, Args.Subject, Args.Form);
  if (!Answer)
    return Answer.takeError();
  return finish(Args, *Answer, Exit::Success);
}

} // namespace tia::cli
