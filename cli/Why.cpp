#include "selector/report/Why.h"
#include "cli/Commands.h"

namespace tia::cli {

Expected<Exit> why(const Arguments &Args) {
  Expected<Session &> Active = openSession(Args);
  if (!Active)
    return Active.takeError();
  Expected<std::string> Answer = reportWhy(*Active, Args.Subject, Args.Form);
  if (!Answer)
    return Answer.takeError();
  return finish(Args, *Answer, Exit::Success);
}

} // namespace tia::cli
