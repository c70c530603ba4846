#include "cli/Commands.h"
#include "selector/report/FingerprintReport.h"

namespace tia::cli {

Expected<Exit> fingerprint(const Arguments &Args) {
  Arguments Own = Args;
  Own.Against.OnlyResults = true;
  Own.Project.UsesTraces = false;
  Expected<Session &> Current = openSession(Own);
  if (!Current)
    return Current.takeError();
  const Project &Surveyed = Current->Surveyed;
  Expected<std::string> Answer =
      reportFingerprints(Surveyed.Now, Surveyed.Config, Surveyed.layout(),
                         Surveyed.Paths, Args.Subject, Args.Form);
  if (!Answer)
    return Answer.takeError();
  return finish(Args, *Answer, Exit::Success);
}

} // namespace tia::cli
