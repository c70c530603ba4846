// What the present build is compared with.
#ifndef TIA_SELECTOR_SNAPSHOT_BASELINE_H
#define TIA_SELECTOR_SNAPSHOT_BASELINE_H

#include "selector/model/Snapshot.h"

namespace tia {

/// The first and the last line of each hunk. For a deletion, they are the line
/// after it and the line before it.
using LineRanges = std::vector<std::pair<uint32_t, uint32_t>>;

struct Baseline {
  /// For example "the last run" or "base.tia".
  std::string Name;
  /// Newest first. There are several when runs covered different programs:
  /// each program is compared with the newest one that tested it.
  std::vector<Snapshot> States;
  History Results;
  /// Why there is nothing to compare with, and the remedy. Else empty.
  std::string Problem;
  /// The present build, if it had to be read again to be comparable.
  std::optional<Snapshot> Present;
  /// It was made from version control, and never built.
  bool IsFromRevision = false;
  /// Only then is this set. It gives the edited lines of a present file.
  std::function<LineRanges(StringRef Portable)> EditedLines;
  bool IsLastRun = false;
  /// Its only Problem is that there has been none so far.
  bool IsAbsent = false;
};

/// From the files that saveRun left in the build directory.
Baseline lastRunBaseline(StringRef BuildDirectory,
                         const SnapshotReading &How = {});

Baseline snapshotBaseline(StringRef Path, const SnapshotReading &How = {});
/// Adds durations, and keeps tests pending that are so in the build directory.
void addLastRunResults(Baseline &Base, StringRef BuildDirectory);

/// Makes State the last run of the programs that it tested.
Error saveRun(const Snapshot &State, StringRef BuildDirectory);

} // namespace tia

#endif
