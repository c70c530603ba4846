// What must be built so that the selected tests can run.
#ifndef TIA_SELECTOR_RUN_TARGETS_H
#define TIA_SELECTOR_RUN_TARGETS_H

#include "selector/select/Session.h"
#include <set>

namespace tia {

/// Why the whole build is needed.
struct FullBuildReason {
  enum Kind : uint8_t {
    NoRevision,
    UnknownHeaders,
    ScriptIsSelected,
    PrerequisiteIsScript,
    /// Subject is a whole message from elsewhere, such as a Problem.
    Quoted,
    // Subject is the script's name.
    ScriptAlwaysRuns,
    ScriptMayUseChange,
    ScriptDidNotPass,
    // Subject is a portable path.
    NotReconfigured,
    GeneratedFromChange,
    FileMayConcernAll
  };
  Kind What = NoRevision;
  std::string Subject;
};

struct BuildPlan {
  /// The test programs, by real path.
  std::set<std::string> Programs;
  /// The other programs and modules of the build, which those may use.
  std::set<std::string> Helpers;
  /// Nothing unless the whole build is needed.
  std::optional<FullBuildReason> WhyAll;
};

/// From a selection, so the build is up to date.
BuildPlan planOf(const Selection &Chosen, const Session &Active);

/// From version control and the build's rules, so nothing need be built. It
/// covers every program in which a selection could find a test.
Expected<BuildPlan> forecastPlan(Project &Opened, const BaselineChoice &Choice);

/// Sorted, as `cmake --build --target` and the build tool take them.
Expected<Strings> targetsOf(const BuildPlan &Plan, const Project &Opened);

/// Passes the build tool's output on.
Error buildTargets(const Strings &Targets, const Project &Opened,
                   llvm::raw_ostream &Log);

} // namespace tia

#endif
