// What tia and its launcher tell each other.
//
// The launcher is a small static program, so that no LD_PRELOAD or
// LD_LIBRARY_PATH that is meant for a test can change it. The runner starts it
// in place of a test program, in one of these ways:
//
//   launch --job FILE COMMAND...      carries out the job in FILE
//   launch --jobs FOLDER COMMAND...   finds the job there by jobKey
//
// It leaves input and output alone, passes signals on, and ends as the program
// did. Without a job, it simply becomes COMMAND. tia also puts it in front of
// the runner itself:
//
//   launch --runner COMMAND...        ends all descendants when it is told to
//                                     end, or when tia dies
//
// And `tia exec` is only another name for this, which Exec.h describes:
//
//   launch --exec [OPTIONS] [--] COMMAND...
//
// The files last for one run, so their format has no version.
#ifndef TIA_SELECTOR_RUN_LAUNCH_H
#define TIA_SELECTOR_RUN_LAUNCH_H

#include "indexer/record/Fields.h"
#include "selector/watch/Observed.h"

namespace tia {

/// One of the processes of a step.
struct LaunchPart {
  /// They follow the words of the step.
  Strings Arguments;
  /// As NAME=VALUE.
  Strings Environment;
};

/// The launcher leaves the part's StepEnd in PREFIX.end, and its output in
/// PREFIX.out.
inline std::string prefixOfPart(const std::string &OfStep, size_t Index) {
  return OfStep + "-" + std::to_string(Index);
}

/// One process, or several in turn that are watched and judged as one.
struct LaunchStep {
  Strings Words;
  /// The launcher leaves its StepEnd in PREFIX.end. As soon as watching may
  /// change the outcome, it says so in PREFIX.interference, since a runner that
  /// times the test out kills the launcher too.
  std::string Prefix;
  /// As in ReportingCommand.
  std::string CopyFrom, CopyTo;
  bool KeepsOlderCopies = false;
  /// If there are none, Words are the one process.
  std::vector<LaunchPart> Parts;
  bool KeepsOutput = false;
  /// A part that exits with it does not fail the step.
  uint32_t SkipStatus = 0;
};

struct LaunchJob {
  /// The entry's command as tia knows it. If the runner passes other arguments,
  /// the launcher runs the program with those and does nothing more.
  Strings Expected;
  std::vector<LaunchStep> Steps;
  /// For each step. 0 for no limit.
  uint64_t TimeoutMicroseconds = 0;
  bool Watches = false;
  /// The steps run at once, and each one's output follows when it has ended.
  bool IsParallel = false;
};

struct StepEnd {
  uint32_t ExitCode = 0;
  uint32_t Signal = 0;
  bool TimedOut = false;
  uint64_t Microseconds = 0;
  /// Why the program could not be started, or not be watched.
  std::string StartError, WatchError;
  Observed Seen;
};

void fields(auto &Visit, Is<LaunchPart> auto &P) {
  Visit(P.Arguments, P.Environment);
}

void fields(auto &Visit, Is<LaunchStep> auto &S) {
  Visit(S.Words, S.Prefix, S.CopyFrom, S.CopyTo, S.KeepsOlderCopies, S.Parts,
        S.KeepsOutput, S.SkipStatus);
}

void fields(auto &Visit, Is<LaunchJob> auto &J) {
  Visit(J.Expected, J.Steps, J.TimeoutMicroseconds, J.Watches, J.IsParallel);
}

std::string encodeStepEnd(const StepEnd &End);
std::optional<StepEnd> decodeStepEnd(StringRef Bytes);

/// Directory is a real path.
std::string jobKey(StringRef Directory, const Strings &Words);

} // namespace tia

#endif
