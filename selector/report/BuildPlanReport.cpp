#include "selector/report/BuildPlanReport.h"
#include "indexer/scan/Remedies.h"
#include "selector/report/Text.h"

namespace tia {

static std::string wordFullBuild(const FullBuildReason &Why,
                                 const Workspace &Paths) {
  using enum FullBuildReason::Kind;
  switch (Why.What) {
  case NoRevision:
    return "only --base can tell what changed before the build";
  case UnknownHeaders:
    return "the headers of each unit are unknown. " +
           howToGetCompileCommands(Paths);
  case ScriptIsSelected:
    return "a script is selected, and may use anything";
  case PrerequisiteIsScript:
    return "a fixture or a prerequisite runs a script, which may use anything";
  case Quoted:
    return asClause(Why.Subject);
  case ScriptAlwaysRuns:
    return "the script " + Why.Subject + " always runs, and may use anything";
  case ScriptMayUseChange:
    return "the script " + Why.Subject + " may use anything";
  case ScriptDidNotPass:
    return "the script " + Why.Subject + " did not pass last time";
  case NotReconfigured:
    return Paths.display(Why.Subject) +
           " changed since the build was configured";
  case GeneratedFromChange:
    return Paths.display(Why.Subject) +
           " is generated from a file that changed";
  case FileMayConcernAll:
    return Paths.display(Why.Subject) + " changed, and may concern any test";
  }
  llvm_unreachable("unknown reason");
}

std::string describe(const FullBuildReason &Why, const Workspace &Paths) {
  return "The whole build is needed: " + wordFullBuild(Why, Paths) + ".";
}

} // namespace tia
