// Hands some jobs to their runners once, and gathers all that is known about
// how each ended.
#ifndef TIA_SELECTOR_RUN_ROUND_H
#define TIA_SELECTOR_RUN_ROUND_H

#include "selector/run/Jobs.h"
#include "selector/run/Runners.h"
#include "selector/run/Steps.h"

namespace tia {

/// The limit that applies to an entry, or 0. TimeoutSeconds is as below.
double timeoutOf(const Entry &Via, double TimeoutSeconds);

struct RunSettings {
  const Workspace &Paths;
  const EntryFilter &Filter;
  /// For the order of entries.
  const History &Past;
  /// 0 if the user has not said.
  unsigned Jobs = 0;
  /// Under CTest, for the entries that have no limit of their own. 0 for none.
  double TimeoutSeconds = 0;

  double timeoutOf(const Entry &Via) const {
    return tia::timeoutOf(Via, TimeoutSeconds);
  }
};

struct EntryRun {
  EntryEnd End;
  std::string Output;
  /// The case that the output shows to have begun and not ended.
  std::string Running;
  /// One, or one for each of the job's Parts. In a solo round, one for each of
  /// Tests if it has several cases.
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
