#include "include/tia/selector.h"
#include "selector/report/Summary.h"
#include "selector/select/Session.h"
#include "support/Files.h"
#include <dlfcn.h>

namespace tia {

static Expected<Answer> answer(const Question &Asked) {
  ProjectOptions Options{
      Asked.BuildDirectory,
      Asked.Root,
      Asked.Programs,
      {Asked.Configuration, Asked.Labels, Asked.ExcludedLabels}};
  if (const auto *Name = llvm::find(StrategyNames, Asked.Strategy);
      Name != std::end(StrategyNames))
    Options.Way = static_cast<Strategy>(Name - StrategyNames);
  else if (!Asked.Strategy.empty())
    return failure("there is no strategy " + Asked.Strategy + ".");
  if (Dl_info Self; dladdr(reinterpret_cast<void *>(&answer), &Self))
    Options.Extraction.Owner = Self.dli_fname;
  Expected<std::unique_ptr<Project>> Opened = openProject(Options);
  if (!Opened)
    return Opened.takeError();
  Expected<Session> Active =
      readProject(**Opened, {Asked.SnapshotFile, Asked.Base});
  if (!Active)
    return Active.takeError();

  const Workspace &Paths = Active->Opened.Paths;
  Selection Chosen = selectIn(*Active, optionsOf(*Active));
  Answer Result{
      "", Chosen.RunAll,         summaryOf(Chosen, Paths), Chosen.Tests.size(),
      {}, notesOf(Chosen, Paths)};
  for (const Decision &Test : Chosen.Tests)
    if (Test.IsSelected)
      Result.Tests.push_back({Paths.absolute(Test.Owner->Path), Test.Test->Name,
                              describe(Test.Why, Paths)});
  return Result;
}

Answer affectedTests(const Question &Asked) {
  Expected<Answer> Result = answer(Asked);
  if (!Result)
    return {.Error = toString(Result.takeError()), .RunAll = true};
  return std::move(*Result);
}

} // namespace tia
