#include "selector/run/Targets.h"
#include "cli/Commands.h"
#include "llvm/ADT/StringExtras.h"

namespace tia::cli {

static void explain(const BuildPlan &Plan) {
  if (!Plan.WhyAll.empty())
    printNotes({"The whole build is needed: " + Plan.WhyAll + "."});
}

Expected<Exit> printTargets(const Arguments &Args) {
  Expected<std::unique_ptr<Project>> Opened =
      Project::open(withProgress(Args.Project));
  if (!Opened)
    return Opened.takeError();
  Session Current{**Opened};
  BuildPlan Plan;
  // Without an up-to-date build, there is only the forecast.
  if (llvm::errorToBool(Current.Surveyed.survey())) {
    if (Error Failed = forecastPlan(**Opened, Args.Against).moveInto(Plan))
      return Failed;
  } else {
    if (Error Failed =
            Current.Surveyed.baseline(Args.Against).moveInto(Current.Base))
      return Failed;
    Expected<Selection> Chosen = choose(Args, Current);
    if (!Chosen)
      return Chosen.takeError();
    printNotes(notesOf(*Chosen, Current.Surveyed.Paths));
    Plan = planOf(*Chosen, Current.Surveyed);
    if (Chosen->RunAll)
      Plan.WhyAll = asClause(summaryOf(*Chosen, Current.Surveyed.Paths));
  }
  Expected<Strings> Targets = targetsOf(Plan, **Opened);
  if (!Targets)
    return Targets.takeError();
  explain(Plan);
  return finish(Args, Targets->empty() ? "" : llvm::join(*Targets, "\n") + "\n",
                Args.ExitCodeOnRunAll && !Plan.WhyAll.empty() ? Exit::RanAll
                                                              : Exit::Success);
}

Error buildForRun(Arguments &Args) {
  Expected<std::unique_ptr<Project>> Opened = Project::open(Args.Project);
  if (!Opened)
    return Opened.takeError();
  BaselineChoice Against = Args.Against;
  Against.IsLastRun = Args.All;
  Against.UsesLocalResults = Args.Shard.empty();
  Expected<BuildPlan> Plan = forecastPlan(**Opened, Against);
  if (!Plan)
    return Plan.takeError();
  Expected<Strings> Targets = targetsOf(*Plan, **Opened);
  if (!Targets)
    return Targets.takeError();
  if (Plan->WhyAll.empty()) {
    Args.Project.OnlyBuilt.emplace(Plan->Programs.begin(),
                                   Plan->Programs.end());
    llvm::erase_if(Args.Project.Programs, [&](const std::string &Named) {
      return !Plan->Programs.contains(realPath(Named));
    });
  }
  if (Targets->empty())
    return Error::success();
  if (!Args.All)
    explain(*Plan);
  printNotes({"Building " + llvm::join(*Targets, ", ") + "."});
  return buildTargets(*Targets, **Opened, llvm::errs());
}

} // namespace tia::cli
