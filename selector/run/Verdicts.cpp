#include "selector/run/Verdicts.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

namespace {

/// The runner's verdict, with what only the launcher knows.
EntryEnd correctedEnd(const Entry &Via, const EntryRun &Run) {
  EntryEnd End = Run.End;
  const std::optional<StepEnd> &Process = Run.Processes.front().End;
  if (Process && !Process->StartError.empty())
    return {Verdict::NotRun, false, Process->StartError};
  if (Process)
    End.Microseconds = Process->Microseconds;
  if (End.TimedOut || (Process && Process->TimedOut))
    return {Verdict::Failed, true, "it timed out", End.Microseconds};
  if (Process && Via.JudgedBy == Criterion::ExitStatus)
    End.Cause = "it " + outcomeOf(*Process).describe();
  return End;
}

/// Without a report, the tests stand or fall with their entry.
Judgement judgeTogether(const Job &Own, const EntryEnd &End,
                        std::string Output) {
  CaseResult Shared{End.Outcome,
                    End.Microseconds / std::max<size_t>(Own.Tests.size(), 1)};
  bool IsOneTest = Own.AllTests.size() == 1;
  if (Shared.isBad()) {
    Shared.Cause = IsOneTest ? End.Cause
                             : "its entry " + Own.Via->Name +
                                   " failed as a whole: " + End.Cause;
    Shared.SharesFailure = !IsOneTest;
  } else if (Own.isNarrowed() ||
             (!IsOneTest && End.Outcome == Verdict::Skipped)) {
    Shared.Doubted = Doubt::Unconfirmed;
    Shared.Cause = End.Cause + ", without a result for each test";
  }
  Judgement Found{std::vector(Own.Tests.size(), Shared)};
  if (Shared.isBad())
    Found.Results.front().Output = std::move(Output);
  return Found;
}

class ReportJudge {
public:
  ReportJudge(const Selection &Chosen, const Job &Own, const EntryRun &Run,
              EntryEnd End)
      : Own(Own), Run(Run), Process(Run.Processes.front()),
        Report(*Process.Report), End(std::move(End)),
        Names(namesOf(Chosen, Own.Tests)) {
    Strings All = namesOf(Chosen, Own.AllTests);
    for (const auto &[Name, Case] : Report.Cases) {
      bool IsStray = !llvm::binary_search(All, Name);
      HasStrays |= IsStray && Case.Outcome != Verdict::Skipped;
      if (Case.Outcome == Verdict::Failed)
        (IsStray ? HasOtherFailure : HasFailedCase) = true;
    }
    HasOtherFailure |= Report.HasOtherFailure;
    for (const std::string &Name : Names) {
      auto Case = Report.Cases.find(Name);
      Found.Results.push_back(
          Case == Report.Cases.end()
              ? CaseResult()
              : CaseResult{Case->second.Outcome, Case->second.Microseconds});
    }
    Ending = "the program " + (this->End.TimedOut || !Process.End
                                   ? "timed out"
                                   : outcomeOf(*Process.End).describe());
  }

  Judgement run(llvm::function_ref<bool()> CanHideFailure) && {
    shareOverhead();
    bool IsSuspect = HasFailedCase || HasOtherFailure || !Report.IsComplete;
    bool HasGaps = has(Verdict::NotRun);
    // Where no runner judges, the report does.
    bool IsAccepted = End.Outcome != Verdict::Failed &&
                      !(Own.Via->Runner == RunnerKind::None &&
                        (IsSuspect || (HasGaps && !HasStrays)));
    if (IsAccepted) {
      Found.NeedsWholeRun = Own.isNarrowed() && (IsSuspect || HasGaps);
      judgeAccepted(IsSuspect);
    } else if (End.TimedOut || !Report.IsComplete ||
               (HasGaps && (Report.GaveUp || Process.End->Signal))) {
      judgeCutShort();
    } else {
      judgeFailed(CanHideFailure);
    }
    addOutput();
    return std::move(Found);
  }

private:
  bool has(Verdict Outcome) const {
    return llvm::any_of(Found.Results, [&](const CaseResult &Result) {
      return Result.Outcome == Outcome;
    });
  }

  /// GoogleTest counts whole milliseconds, and start-up belongs to no case.
  void shareOverhead() {
    uint64_t Rest = End.Microseconds;
    for (const auto &Case : Report.Cases)
      Rest -= std::min(Rest, Case.second.Microseconds);
    if (Report.IsComplete)
      for (CaseResult &Result : Found.Results)
        Result.Microseconds += Rest / Own.AllTests.size();
  }

  void judgeAccepted(bool IsSuspect) {
    // Nothing can hide behind the only case of an entry.
    if (Own.AllTests.size() == 1 && !HasStrays &&
        (!has(Verdict::NotRun) || !Report.IsComplete ||
         End.Outcome == Verdict::Skipped)) {
      if (CaseResult &Only = Found.Results.front();
          Only.Outcome != Verdict::Skipped)
        Only.Outcome = End.Outcome;
      return;
    }
    for (CaseResult &Result : Found.Results) {
      if (Result.Outcome == Verdict::Failed) {
        Result.Outcome = End.Outcome;
        Result.Cause =
            "it failed, but " + Ending + " and its runner accepts that";
      } else if (HasStrays) {
        if (Result.Outcome == Verdict::NotRun && Report.IsComplete)
          Result.Outcome = End.Outcome;
        Result.Cause = "the program ran other cases than it had listed";
      } else if (Result.Outcome == Verdict::NotRun) {
        if (End.Outcome == Verdict::Skipped)
          Result.Outcome = Verdict::Skipped;
        Result.Cause = Ending + " without a result for this test";
      } else if (IsSuspect || End.Outcome == Verdict::Skipped) {
        Result.Cause = "its process did not end cleanly";
      } else {
        continue;
      }
      Result.Doubted = Doubt::Unconfirmed;
    }
  }

  void judgeCutShort() {
    StringRef Running = Report.Running.empty() ? Run.Running : Report.Running;
    if (Names.size() == 1 && has(Verdict::NotRun))
      Running = Names.front();
    bool HasCulprit = !End.TimedOut && has(Verdict::Failed);
    for (auto [Name, Result] : llvm::zip(Names, Found.Results))
      if (Name == Running) {
        Result = {Verdict::Failed, 0, Ending + " during this test"};
        HasCulprit = true;
      }
    if (!HasCulprit)
      return blameAll();
    for (auto [Position, Result] : llvm::zip(Own.Tests, Found.Results)) {
      if (Result.Outcome == Verdict::Failed)
        continue;
      if (Result.Outcome == Verdict::NotRun)
        Result.Cause = Ending + " before it gave a result for this test";
      else
        Result.Doubted = Doubt::BehindFailure;
      // The time may have run out because of all of them.
      if (!End.TimedOut)
        Found.Unfinished.push_back(Position);
    }
  }

  void judgeFailed(llvm::function_ref<bool()> CanHideFailure) {
    const StepEnd &Exit = *Process.End;
    bool IsJudgedByOutput = Own.Via->JudgedBy != Criterion::ExitStatus;
    // Catch2 fails a run in which all cases skip, and a filter is output too.
    Found.NeedsWholeRun =
        Own.isNarrowed() &&
        (HasStrays ||
         (!HasFailedCase &&
          (!has(Verdict::Passed) || IsJudgedByOutput || Report.HasOwnMain)));
    bool IsExplained =
        !HasOtherFailure && !Exit.Signal &&
        (HasFailedCase ? Exit.ExitCode == 0 ||
                             llvm::is_contained(Report.FailureStatuses,
                                                static_cast<int>(Exit.ExitCode))
                       : End.Outcome != Verdict::Failed);
    // A case that only another one needs may have been the one to fail.
    if (!IsExplained || (HasFailedCase && !has(Verdict::Failed)))
      return blameAll();

    bool AreDoubted =
        HasFailedCase && has(Verdict::Passed) &&
        (IsJudgedByOutput || Process.IsReportPartial || HasStrays ||
         (!Report.RanCasesAlone && CanHideFailure()));
    for (CaseResult &Result : Found.Results)
      if (Result.Outcome == Verdict::NotRun)
        Result.Cause = Ending + " without running it";
      // After a failure, a framework skips cases that should have run.
      else if ((Result.Outcome == Verdict::Skipped && !Report.RanCasesAlone) ||
               (Result.Outcome == Verdict::Passed && AreDoubted))
        Result.Doubted = Doubt::BehindFailure;
  }

  void blameAll() {
    bool IsByOutput = !End.TimedOut && !Process.End->ExitCode &&
                      !Process.End->Signal && End.Outcome == Verdict::Failed;
    for (CaseResult &Result : Found.Results) {
      if (Result.Outcome == Verdict::Failed)
        continue;
      Result.Cause =
          (IsByOutput ? End.Cause : Ending) +
          (Result.Outcome == Verdict::NotRun ? " without a result for this test"
                                             : " although this test passed");
      Result.Outcome = Verdict::Failed;
      Result.SharesFailure = true;
    }
  }

  /// Each failed case gets its own part, and one that shares a failure gets
  /// all.
  void addOutput() {
    if (llvm::none_of(Found.Results, std::mem_fn(&CaseResult::isBad)))
      return;
    llvm::StringMap<std::string> Parts;
    StringRef Running;
    for (StringRef Line : llvm::split(Run.Output, '\n')) {
      StringRef Next = Own.Cases->caseRunningAfter(Line, Running);
      if (Next == Running && !Running.empty())
        Parts[Running] += (Line + "\n").str();
      Running = Next;
    }
    std::string Unclaimed = Run.Output;
    for (auto [Name, Result] : llvm::zip(Names, Found.Results)) {
      if (Result.Outcome != Verdict::Failed)
        continue;
      if (!Result.SharesFailure)
        Result.Output = Parts.lookup(Name);
      if (!Result.Output.empty())
        continue;
      if (auto Case = Report.Cases.find(Name); Case != Report.Cases.end())
        Result.Output = Case->second.Failures;
      if (!Report.RanCasesAlone || Result.Output.empty())
        Result.Output += std::exchange(Unclaimed, "");
    }
  }

  const Job &Own;
  const EntryRun &Run;
  const ProcessRun &Process;
  const CaseReport &Report;
  const EntryEnd End;
  const Strings Names;
  /// For example "the program exited with status 1".
  std::string Ending;
  /// A stray is a case that ran although the entry's listing lacks it.
  bool HasStrays = false;
  bool HasFailedCase = false, HasOtherFailure = false;
  Judgement Found;
};

} // namespace

Judgement judge(const Selection &Chosen, const Job &Own, const EntryRun &Run,
                llvm::function_ref<bool()> CanHideFailure) {
  EntryEnd End = correctedEnd(*Own.Via, Run);
  if (End.Outcome == Verdict::NotRun || !Run.Processes.front().Report)
    return judgeTogether(Own, End, Run.Output);
  return ReportJudge(Chosen, Own, Run, End).run(CanHideFailure);
}

std::vector<CaseResult> judgeSolo(const Selection &Chosen, const Job &Own,
                                  const EntryRun &Run) {
  auto Never = [] { return false; };
  if (Own.AllTests.size() == 1 || Own.IsSupport || !Run.Processes.front().End)
    return judge(Chosen, Own, Run, Never).Results;
  // The runner's verdict is on all the processes together.
  const Entry Unregistered;
  std::vector<CaseResult> Results;
  for (auto [Position, Process] : llvm::zip(Own.Tests, Run.Processes)) {
    EntryRun Alone{.Processes = {Process}};
    if (Process.End && outcomeOf(*Process.End).succeeded())
      Alone.End.Outcome = Verdict::Passed;
    else if (Process.End)
      Alone = {{Verdict::Failed}, Run.Output, "", {Process}};
    Job Solo{Own.Owner, &Unregistered, Own.Cases, {Position}, Own.AllTests};
    Results.push_back(judge(Chosen, Solo, Alone, Never).Results.front());
    if (Process.End)
      Results.back().Microseconds = Process.End->Microseconds;
  }
  return Results;
}

} // namespace tia
