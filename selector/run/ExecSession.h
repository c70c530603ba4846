// Decides about the entries that `tia exec` is asked to run, one at a time as
// their runner gets to them, and stores their results.
#ifndef TIA_SELECTOR_RUN_EXECSESSION_H
#define TIA_SELECTOR_RUN_EXECSESSION_H

#include "selector/run/Exec.h"
#include "selector/run/NewResults.h"
#include "support/Files.h"

namespace tia {

/// How an entry ended that its runner judges as a whole.
struct Replay {
  uint32_t ExitCode = 0;
  std::string Output;
};

void fields(auto &Visit, Is<Replay> auto &R) { Visit(R.ExitCode, R.Output); }

/// One start of `tia exec`.
struct ExecAttempt {
  /// It has no Tests if the entry is skipped.
  Job Own;
  Environment Inherited;
  /// One for each of Own.AllTests.
  std::vector<Lookup> Before;
  StepFiles Files;
  /// Of the run that counts.
  ProcessRun Process;
  /// One for each of Own.Tests. Empty until a run counts.
  std::vector<CaseResult> Results;
};

/// Several threads may use it at once.
class ExecSession {
public:
  /// Scratch is an empty folder.
  ExecSession(const Session &Active, std::string Scratch,
              double TimeoutSeconds);

  /// Position is that of the entry. It fills in Attempt.
  ExecOrder begin(uint32_t Position, Environment Inherited, bool UsesPasses,
                  ExecAttempt &Attempt);
  /// After an order to run: another one, or the end.
  ExecOrder judge(ExecAttempt &Attempt, const ExecReport &Report);
  /// In place of that, if the runner has ended the launcher for being too slow.
  static void judgeTimedOut(ExecAttempt &Attempt) {
    Attempt.Results.assign(Attempt.Own.Tests.size(), {Verdict::Failed});
  }
  /// For each attempt that has ended. The shared store hears of a program once
  /// all its entries have.
  Error store(ExecAttempt &Attempt);
  /// For what is left when the runner has ended.
  Error finish();
  std::optional<Note> storeNote();

private:
  std::vector<Lookup> lookUp(ArrayRef<size_t> Tests);
  std::vector<size_t> testsToRun(const ExecAttempt &Attempt);
  std::optional<Replay> replayOf(const ExecAttempt &Attempt);
  ExecOrder orderToRun(ExecAttempt &Attempt);
  Error flush(ArrayRef<TestOutcome> Ran);

  const Session &Active;
  const std::string Scratch;
  const double TimeoutSeconds;
  Selection Chosen;
  const JobPlanner Planner;
  /// By Entry::Position.
  std::map<uint32_t, const Job *> Jobs;
  std::atomic<size_t> StepCount = 0;
  OnceEach<const Program *, bool> CanHide;
  /// By an entry's patterns and its like, the exit status with which it passes
  /// in silence.
  OnceEach<decltype(Entry::Properties), std::optional<uint32_t>> SilentStatuses;

  /// For all below, and for the session's results.
  std::mutex Mutex;
  WatchLog Log;
  RunReport Report;
  /// By position in Chosen, the entries that have run it.
  std::map<size_t, std::set<const Entry *>> RanIn;
  /// Those that were skipped since the last flush.
  std::map<size_t, Lookup> Skipped;
  /// The entries that have not ended yet.
  std::map<const Program *, std::set<const Entry *>> Open;
};

} // namespace tia

#endif
