// Hands some jobs to their runners once, and gathers all that is known about
// how each ended.
#ifndef TIA_SELECTOR_RUN_ROUND_H
#define TIA_SELECTOR_RUN_ROUND_H

#include "selector/run/Jobs.h"
#include "selector/run/Launch.h"
#include "selector/run/Runners.h"

namespace tia {

struct RunSettings {
  const Workspace &Paths;
  const EntryFilter &Filter;
  /// For the order of entries.
  const History &Past;
  /// 0 if the user has not said.
  unsigned Jobs = 0;
  /// Under CTest, for the entries that have no limit of their own. 0 for none.
  double TimeoutSeconds = 0;

  /// The limit that applies to an entry, or 0.
  double timeoutOf(const Entry &Via) const;
};

/// One process of an entry.
struct ProcessRun {
  /// Nothing without a launcher, or if the runner has killed it.
  std::optional<StepEnd> End;
  /// Nothing if none was asked for.
  std::optional<CaseReport> Report;
  /// As in ReportingCommand.
  bool IsReportPartial = false;
  Interference Disturbed = Interference::None;
};

struct EntryRun {
  EntryEnd End;
  std::string Output;
  /// The case that the output shows to have begun and not ended.
  std::string Running;
  /// One, or in a solo round, one for each of Tests if it has several cases.
  std::vector<ProcessRun> Processes;
};

enum class RoundKind : uint8_t {
  Plain,
  /// Each case has a process of its own, except in support jobs.
  Solo
};

/// Called by one thread at a time.
struct RoundListener {
  /// So many more tests have ended, though their verdicts may still be open.
  llvm::function_ref<void(size_t Count, StringRef Name)> OnProgress;
  /// Not for a job that its runner never got to.
  llvm::function_ref<void(const Job &, EntryRun)> OnEnd;
};

/// Fails if a runner does for a reason that belongs to no entry.
Error runRound(const Selection &Chosen, ArrayRef<Job> Jobs, RoundKind Kind,
               const RunSettings &Settings, RoundListener Listener);

/// The known durations of the entry's tests together, in seconds.
double knownSeconds(const Selection &Chosen, ArrayRef<size_t> Tests,
                    const History &Past);

} // namespace tia

#endif
