#include "selector/run/Targets.h"
#include "selector/graph/Escapes.h"
#include "selector/run/Jobs.h"
#include "selector/run/Runners.h"
#include "selector/snapshot/FileClasses.h"
#include "support/Files.h"
#include "llvm/Support/Path.h"

namespace tia {

BuildPlan planOf(const Selection &Chosen, const Session &Active) {
  BuildPlan Plan;
  std::set<const Program *> Started;
  for (const Job &Each : JobPlanner(Chosen).planSelected())
    Started.insert(Each.Owner);
  for (const Program *P : Started) {
    if (P->isScript()) {
      Plan.WhyAll = {FullBuildReason::ScriptIsSelected};
      continue;
    }
    Plan.Programs.insert(Active.Opened.Paths.absolute(P->Path));
    bool MayUseAny = llvm::any_of(P->Binaries, [](const auto &B) {
      return possibleEscapes(*B).leadsToBinaries();
    });
    NamedFiles Named;
    for (const Strings &Words : P->EntryWords)
      for (const std::string &Word : Words)
        Named.addNamesIn(Word);
    for (const Program &Other : Active.Current.Programs)
      if (!Other.isScript() &&
          ((MayUseAny && Other.Framework.empty()) ||
           Named.contains(llvm::sys::path::filename(Other.Path))))
        Plan.Helpers.insert(Active.Opened.Paths.absolute(Other.Path));
  }
  return Plan;
}

Expected<Strings> targetsOf(const BuildPlan &Plan, const Project &Opened) {
  const BuildRules &Rules = *Opened.Rules;
  if (Rules.Tool.empty() || Rules.Tool == "Automake")
    return failure("tia knows the targets of Ninja and of CMake's Makefiles "
                   "only. Build everything, then use `tia run`.");
  std::set<std::string> Names;
  // Tests are often left out of `all`.
  if (Plan.WhyAll && Rules.HasAll)
    Names.insert("all");
  for (const auto &[Output, Name] : Rules.Targets)
    if (Plan.Programs.contains(Output) || Plan.Helpers.contains(Output) ||
        (Plan.WhyAll && !Rules.HasAll))
      Names.insert(Name);
  return Strings(Names.begin(), Names.end());
}

Error buildTargets(const Strings &Targets, const Project &Opened,
                   llvm::raw_ostream &Log) {
  const Workspace &Paths = Opened.Paths;
  Command Build{{"ninja"}, Paths.BuildDirectory};
  StringRef CMake = Paths.cmakeVariable("CMAKE_COMMAND");
  if (!CMake.empty())
    Build.Words = {isRegularFile(CMake) ? CMake.str() : "cmake", "--build",
                   "."};
  if (!CMake.empty() && !Opened.Options.Filter.Config.empty())
    Build.Words.insert(Build.Words.end(),
                       {"--config", Opened.Options.Filter.Config});
  if (Opened.Options.Jobs)
    Build.Words.push_back("-j" + std::to_string(Opened.Options.Jobs));
  if (!CMake.empty())
    Build.Words.emplace_back("--target");
  llvm::append_range(Build.Words, Targets);
  Expected<Outcome> Result = runProcess(
      supervised(Build), {.OnOutput = [&](StringRef Text) { Log << Text; }});
  if (!Result)
    return Result.takeError();
  return Result->succeeded()
             ? Error::success()
             : failure("the build " + Result->describe() + ", so no test ran.");
}

} // namespace tia
