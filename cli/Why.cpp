#include "selector/report/Why.h"
#include "cli/Commands.h"

namespace tia::cli {

Expected<Exit> why(const Arguments &Args) {
  Expected<Session &> Current = openSession(Args);
  if (!Current)
    return Current.takeError();
  Expected<std::string> Answer =
      reportWhy(Current->Surveyed, Current->Base, Args.Subject, Args.Form);
  if (!Answer)
    return Answer.takeError();
  return finish(Args, *Answer, Exit::Success);
}

} // namespace tia::cli
