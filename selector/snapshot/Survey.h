// Reads the current build into a snapshot.
#ifndef TIA_SELECTOR_SNAPSHOT_SURVEY_H
#define TIA_SELECTOR_SNAPSHOT_SURVEY_H

#include "indexer/scan/FileScan.h"
#include "selector/snapshot/Project.h"
#include <chrono>

namespace tia {

/// A snapshot, and where on disk it came from. It points into its project.
struct Survey : Snapshot {
  BuildContents Contents;
  /// What the scan of the files has looked for, even where git ignores it.
  Strings Wanted;
  NamedFiles Named;
  /// What the programs under test load, and what the others do.
  std::vector<const BuiltBinary *> UnderTest, Helpers;
  /// Of the files of UnderTest, when they were read.
  Hash Stamp = 0;
  /// When the survey began, as in FileStatus.
  int64_t Began = std::chrono::nanoseconds(
                      std::chrono::system_clock::now().time_since_epoch())
                      .count();
};

/// Fails if there are no tests, or a program is unbuilt or stale, since no
/// answer about it would be safe to act on.
Expected<Survey> surveyBuild(Project &Opened);
/// Only the programs and their tests, which is enough to run them.
Expected<Survey> surveyTests(Project &Opened);

/// Whether a program under test has been replaced since the survey.
bool wasRebuilt(const Survey &Current);
/// Why the binaries that are not under test may be out of date, or empty.
std::string whyHelpersAreStale(Project &Opened, const Survey &Current);

} // namespace tia

#endif
