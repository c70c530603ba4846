// From the runner's verdict on an entry to a result for each of its tests.
//
// The runner has the last word on whether the entry passed. The framework's
// report only says which cases are to blame, and which really ran. Where the
// two do not fit together, nothing that the process did counts as a pass.
#ifndef TIA_SELECTOR_RUN_VERDICTS_H
#define TIA_SELECTOR_RUN_VERDICTS_H

#include "selector/run/WatchLog.h"

namespace tia {

/// Why a test that has not failed must run again next time.
enum class Doubt : uint8_t {
  None,
  /// Another case of its process failed, and could hide a second failure.
  BehindFailure,
  /// The runner accepts the entry, but the report does not bear that out.
  Unconfirmed
};

struct CaseResult {
  Verdict Outcome = Verdict::NotRun;
  uint64_t Microseconds = 0;
  /// How it failed or why it did not run, where Output does not say.
  std::string Cause;
  /// What it printed. Kept only if it failed.
  std::string Output;
  Doubt Doubted = Doubt::None;
  /// It failed only in that its process did.
  bool SharesFailure = false;
  /// It both failed and passed in this run.
  bool IsFlaky = false;
  /// One for each entry that ran it.
  std::vector<std::shared_ptr<const WatchedProcess>> Processes;
  /// As in Result.
  std::string Replay;

  /// Empty if tia has seen all that it used.
  StringRef whyUnwatched() const {
    for (const auto &Process : Processes)
      if (!Process->Seen.Gap.empty())
        return Process->Seen.Gap;
    return "";
  }
  /// Whether it makes the run fail.
  bool isBad() const {
    return Outcome == Verdict::Failed ||
           (Outcome == Verdict::NotRun && Doubted != Doubt::Unconfirmed);
  }
  bool staysSelected() const {
    return isBad() || IsFlaky || Doubted != Doubt::None;
  }
};

struct Judgement {
  /// One for each of the job's Tests.
  std::vector<CaseResult> Results;
  /// The job was narrowed, and a whole run may get another verdict.
  bool NeedsWholeRun = false;
  /// A case has ended the process. These others need a process without it.
  std::vector<size_t> Unfinished;
};

/// CanHideFailure is asked only after a case has failed.
Judgement judge(const Selection &Chosen, const Job &Own, const EntryRun &Run,
                llvm::function_ref<bool()> CanHideFailure);

/// For a round in which each case has a process of its own.
std::vector<CaseResult> judgeSolo(const Selection &Chosen, const Job &Own,
                                  const EntryRun &Run);

} // namespace tia

#endif
