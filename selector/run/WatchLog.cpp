#include "selector/run/WatchLog.h"

namespace tia {

std::shared_ptr<const WatchedProcess>
WatchLog::add(const Job &Own, std::vector<size_t> Tests, ProcessRun &Process) {
  auto New = std::make_shared<WatchedProcess>(
      WatchedProcess{Own.Via, std::move(Tests)});
  if (!Own.IsWatched)
    New->Seen.Gap = "watching disturbs it, so it ran again without";
  else if (!Process.End)
    New->Seen.Gap = "tia cannot stand between it and its runner";
  else if (!Process.End->WatchError.empty())
    New->Seen.Gap = Process.End->WatchError;
  else
    New->Seen = std::exchange(Process.End->Seen, {});

  Observed Earlier;
  for (const std::string &Name : Own.Via->Prerequisites)
    for (const auto &Before : ByEntry[Name]) {
      if (Before->Earlier)
        Earlier.add(*Before->Earlier);
      Earlier.add(Before->Seen);
    }
  if (New->Seen.Gap.empty() && !Earlier.Gap.empty())
    New->Seen.Gap = "it depends on a test that tia cannot watch";
  if (!Own.Via->Prerequisites.empty())
    New->Earlier = std::make_shared<Observed>(std::move(Earlier));
  return ByEntry[Own.Via->Name].emplace_back(std::move(New));
}

bool needsUnwatchedRun(const Job &Own, const EntryRun &Run) {
  return llvm::any_of(Run.Processes, [&](const ProcessRun &Process) {
    const std::optional<StepEnd> &End = Process.End;
    bool TimedOut = Run.End.TimedOut || (End && End->TimedOut);
    // Where a failure is what is expected, EINTR may have been the one.
    bool IsClean = Run.End.Outcome == Verdict::Passed && End &&
                   !End->ExitCode && !End->Signal;
    return Own.IsWatched &&
           (Process.Disturbed == Interference::Refused ||
            (Process.Disturbed == Interference::Interrupted && !IsClean) ||
            (Process.Disturbed == Interference::Slowed && TimedOut));
  });
}

} // namespace tia
