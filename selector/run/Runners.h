// The programs that schedule, set up, time out and judge entries. Each is one
// file in this folder.
#ifndef TIA_SELECTOR_RUN_RUNNERS_H
#define TIA_SELECTOR_RUN_RUNNERS_H

#include "selector/frameworks/Framework.h"
#include "selector/run/Transcript.h"

namespace tia {

struct EntryStart {
  const Entry *Via = nullptr;
  /// For the launcher. Empty if the entry needs none.
  std::string JobFile;
  /// From the last run. 0 if unknown.
  double Seconds = 0;
  bool HasFailed = false;
  /// How many of the jobs it takes up.
  unsigned Processes = 1;
};

/// The runner's verdict on an entry.
struct EntryEnd {
  Verdict Outcome = Verdict::NotRun;
  bool TimedOut = false;
  /// Unless it passed, a clause in the runner's own terms.
  std::string Cause;
  uint64_t Microseconds = 0;
};

struct RunnerRequest {
  const Workspace &Paths;
  const EntryFilter &Filter;
  /// In an order in which they could run one by one.
  std::vector<EntryStart> Starts;
  /// An empty folder that lasts as long as the run.
  std::string Folder;
  /// 0 if the user has not said.
  unsigned Jobs = 0;
  /// CTest's --timeout. For other runners, the launcher sees to it.
  double TimeoutSeconds = 0;
  /// The launcher times each process, so the runner must not time the entries.
  bool LiftsTimeouts = false;
};

/// Entries are given by their positions in Starts. One thread at a time calls.
class RunnerListener {
public:
  virtual ~RunnerListener() = default;
  virtual void onOutput(size_t Start, StringRef Text) = 0;
  /// A runner that repeats an entry calls it each time.
  virtual void onEnd(size_t Start, EntryEnd End) = 0;
  /// An entry has ended, but onEnd comes only later.
  virtual void onProgress(StringRef Name) = 0;
};

/// They fail if the runner does for a reason that belongs to no entry.
Error runWithCTest(const RunnerRequest &Request, RunnerListener &Listener);
Error runWithMeson(const RunnerRequest &Request, RunnerListener &Listener);
Error runWithAutomake(const RunnerRequest &Request, RunnerListener &Listener);
Error runDirectly(const RunnerRequest &Request, RunnerListener &Listener);

inline constexpr std::pair<RunnerKind, decltype(&runDirectly)> Runners[] = {
    {RunnerKind::CTest, runWithCTest},
    {RunnerKind::Meson, runWithMeson},
    {RunnerKind::Automake, runWithAutomake},
    {RunnerKind::None, runDirectly}};

std::string launcherPath();

/// Run, so that none of its processes outlives a tia that is stopped. It does
/// not inherit the variables that would make a test framework run less.
Command supervised(Command Run);

/// Fails unless the runner has succeeded, or its failed entries or an
/// interruption explain its end.
Error checkRunnerEnd(StringRef Runner, const Outcome &Exit, bool HasFailures,
                     const Transcript &Said);

} // namespace tia

#endif
