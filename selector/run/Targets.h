// What must be built so that the selected tests can run.
#ifndef TIA_SELECTOR_RUN_TARGETS_H
#define TIA_SELECTOR_RUN_TARGETS_H

#include "selector/snapshot/Project.h"
#include <set>

namespace tia {

struct BuildPlan {
  /// The test programs, by real path.
  std::set<std::string> Programs;
  /// The other programs and modules of the build, which those may use.
  std::set<std::string> Helpers;
  /// Why the whole build is needed. Empty if it is not.
  std::string WhyAll;
};

/// From a selection, so the build is up to date.
BuildPlan planOf(const Selection &Chosen, const Project &Surveyed);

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
