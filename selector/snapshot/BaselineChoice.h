// Loads the baseline that the user asks for, and saves the current build as
// one.
#ifndef TIA_SELECTOR_SNAPSHOT_BASELINECHOICE_H
#define TIA_SELECTOR_SNAPSHOT_BASELINECHOICE_H

#include "selector/snapshot/Baseline.h"
#include "selector/snapshot/Revision.h"
#include "selector/snapshot/Survey.h"
#include <set>

namespace tia {

/// With neither of the first two: the base of a CI pull request unless there is
/// a shared store, else `base:`, else the last run.
struct BaselineChoice {
  std::string SnapshotFile;
  std::string Revision;
  /// Shards on several machines must agree, so they leave this out.
  bool UsesLocalResults = true;
  /// Whatever the CI system or `base:` say.
  bool IsLastRun = false;
  /// For a command that compares nothing.
  bool OnlyResults = false;
};

/// The revision that Choice comes down to. It is empty for any other baseline.
BaseRequest revisionOf(const BaselineChoice &Choice, const Project &Opened);

/// Fails for a mistyped revision.
Expected<Baseline> loadBaseline(Project &Opened, const Snapshot &Current,
                                const BaselineChoice &Choice);

/// Fails if the file could never narrow anything.
Error saveAsSnapshot(const Snapshot &Current, History Results, StringRef File);
/// It leaves out Unproven, so that those tests count as new next time.
Error saveAsLastRun(Project &Opened, const Survey &Current, History Results,
                    const std::set<TestId> &Unproven);

} // namespace tia

#endif
