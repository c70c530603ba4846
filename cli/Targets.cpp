#include "selector/run/Targets.h"
#include "cli/Commands.h"
#include "selector/report/BuildPlanReport.h"
#include "llvm/ADT/StringExtras.h"

namespace tia::cli {

static void explain(const BuildPlan &Plan, const Workspace &Paths) {
  if (Plan.WhyAll)
    printNotes({describe(*Plan.WhyAll, Paths)});
}

Expected<Exit> printTargets(const Arguments &Args) {
  Expected<Project &> Opened = openProject(Args);
  if (!Opened)
    return Opened.takeError();
  BuildPlan Plan;
  // Without an up-to-date build, there is only the forecast.
  if (std::optional<Session> Active =
          llvm::expectedToOptional(readProject(*Opened))) {
    if (Error Failed = loadBaseline(*Opened, Active->Current, Args.Against)
                           .moveInto(Active->Base))
      return Failed;
    Expected<Selection> Chosen = choose(Args, *Active);
    if (!Chosen)
      return Chosen.takeError();
    printNotes(notesOf(*Chosen, Opened->Paths));
    Plan = planOf(*Chosen, *Active);
    if (Chosen->RunAll)
      Plan.WhyAll = {FullBuildReason::Quoted,
                     summaryOf(*Chosen, Opened->Paths)};
  } else if (Error Failed =
                 forecastPlan(*Opened, Args.Against).moveInto(Plan)) {
    return Failed;
  }
  Expected<Strings> Targets = targetsOf(Plan, *Opened);
  if (!Targets)
    return Targets.takeError();
  explain(Plan, Opened->Paths);
  return finish(Args, Targets->empty() ? "" : llvm::join(*Targets, "\n") + "\n",
                Args.ExitCodeOnRunAll && Plan.WhyAll ? Exit::RanAll
                                                     : Exit::Success);
}

Error buildForRun(Arguments &Args) {
  Expected<std::unique_ptr<Project>> Opened = tia::openProject(Args.Project);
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
  if (!Plan->WhyAll) {
    Args.Project.OnlyBuilt.emplace(Plan->Programs.begin(),
                                   Plan->Programs.end());
    llvm::erase_if(Args.Project.Programs, [&](const std::string &Named) {
      return !Plan->Programs.contains(realPath(Named));
    });
  }
  if (Targets->empty())
    return Error::success();
  if (!Args.All)
    explain(*Plan, (*Opened)->Paths);
  printNotes({"Building " + llvm::join(*Targets, ", ") + "."});
  return buildTargets(*Targets, **Opened, llvm::errs());
}

} // namespace tia::cli
