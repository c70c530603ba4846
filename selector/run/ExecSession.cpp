#include "selector/run/ExecSession.h"
#include "selector/run/ExpectedVerdict.h"
#include "selector/run/HiddenFailures.h"

namespace tia {

ExecSession::ExecSession(const Session &Active, std::string Scratch,
                         double TimeoutSeconds)
    : Active(Active), Scratch(std::move(Scratch)),
      TimeoutSeconds(TimeoutSeconds), Chosen(listTestsOf(Active.Current)),
      Planner(Chosen) {
  Active.results();
  Report.Results.resize(Chosen.Tests.size());
  for (const Job &Whole : Planner.entries()) {
    Jobs[Whole.Via->Position] = &Whole;
    Open[Whole.Owner].insert(Whole.Via);
  }
}

std::vector<Lookup> ExecSession::lookUp(ArrayRef<size_t> Tests) {
  std::vector<Decision> Some;
  for (size_t Position : Tests)
    Some.push_back(Chosen.Tests[Position]);
  return lookUpResults(Some, Recall::Stores, {}, Active.results());
}

std::vector<size_t> ExecSession::testsToRun(const ExecAttempt &Attempt) {
  const Job &Own = Attempt.Own;
  if (Planner.isNeededByOthers(*Own.Via))
    return Own.AllTests;
  // A clean-up always runs. If it has a pass that holds even now, it does not
  // need what this entry would leave.
  for (const std::string &Name : Own.Via->CleanUps)
    for (size_t Index : Planner.named(Name))
      if (!llvm::all_of(lookUp(Planner.entries()[Index].AllTests),
                        std::mem_fn(&Lookup::pass)))
        return Own.AllTests;

  std::vector<size_t> Tests;
  double Seconds = 0;
  for (auto [Position, Known] : llvm::zip(Own.AllTests, Attempt.Before)) {
    const TestCase &Test = *Chosen.Tests[Position].Test;
    if (Known.pass())
      Seconds += static_cast<double>(Known.pass()->Microseconds) / 1e6 /
                 static_cast<double>(Test.Entries.size());
    if (!Known.pass() || anyMatches(Active.Opened.Config.AlwaysRun, Test.Name))
      Tests.push_back(Position);
  }
  // The limit is for all cases together, so no part can show it.
  double Limit = timeoutOf(*Own.Via, TimeoutSeconds);
  return Limit > 0 && Seconds > Limit ? Own.AllTests : Tests;
}

std::optional<Replay> ExecSession::replayOf(const ExecAttempt &Attempt) {
  const Entry &Via = *Attempt.Own.Via;
  for (const Result &Stored : Attempt.Before.front().Matches)
    if (Replay Found;
        Stored.Kind == ResultKind::Pass && fromBytes(Stored.Replay, Found))
      return Found;
  auto Criteria = Via.Properties;
  std::erase_if(Criteria, [](const auto &Property) {
    return !Property.first.ends_with("_EXPRESSION") &&
           !llvm::is_contained({"WILL_FAIL", "SKIP_RETURN_CODE", "EXPECTS"},
                               Property.first);
  });
  std::optional<uint32_t> Status = SilentStatuses.get(Criteria, [&] {
    uint32_t Own = Via.JudgedBy == Criterion::WholeRun;
    return expectedVerdict(Via, {static_cast<int>(Own)}, Active.Opened.Paths) ==
                   Verdict::Passed
               ? std::optional(Own)
               : std::nullopt;
  });
  return Status ? std::optional(Replay{*Status}) : std::nullopt;
}

ExecOrder ExecSession::orderToRun(ExecAttempt &Attempt) {
  const Job &Own = Attempt.Own;
  ExecOrder Order{ExecAction::Run};
  Order.Job.Watches = Own.IsWatched;
  if (!Own.isNarrowed())
    Order.Job.Expected = Own.Via->Run.Words;
  std::string Prefix = Scratch + "/step" + std::to_string(StepCount++);
  Attempt.Files = addStep(Order.Job, Own.Cases, *Own.Via,
                          Own.commandFor(Chosen, Own.Tests, Prefix), Prefix);
  // The runner must not judge the output of a run that is repeated.
  if (isJudgedByOutput(*Own.Via))
    Order.Output = Own.Via->JudgedBy == Criterion::ExcusingOutput
                       ? Capturing::Copy
                       : Capturing::Hold;
  return Order;
}

ExecOrder ExecSession::begin(uint32_t Position, Environment Inherited,
                             bool UsesPasses, ExecAttempt &Attempt) {
  auto Known = Jobs.find(Position);
  if (Known == Jobs.end() || !canForeseeVerdict(*Known->second->Via) ||
      wasRebuilt(Active.Current))
    return {};
  Job &Own = Attempt.Own = *Known->second;
  Attempt.Inherited = Inherited;
  {
    std::lock_guard Lock(Mutex);
    Active.results().Inherited.assign(std::move(Inherited));
    Attempt.Before = lookUp(Own.AllTests);
    if (UsesPasses && Active.Opened.Options.UsesPasses)
      Own.Tests = testsToRun(Attempt);
  }
  if (Own.Tests.empty())
    if (std::optional<Replay> Stored = replayOf(Attempt))
      return {.Action = ExecAction::End,
              .Replay = Stored->Output,
              .ExitCode = Stored->ExitCode};
  if (Own.Tests.empty() || (Own.isNarrowed() && !(Own.canBeNarrowed() &&
                                                  Planner.hasExactFilter(Own))))
    Own.Tests = Own.AllTests;
  return orderToRun(Attempt);
}

ExecOrder ExecSession::judge(ExecAttempt &Attempt, const ExecReport &Said) {
  Job &Own = Attempt.Own;
  EntryRun Run{.Processes = {readStep(Attempt.Files, false)}};
  const std::optional<StepEnd> &End = Run.Processes.front().End;
  if (End && Said.IsReliable) {
    Outcome Ended = outcomeOf(*End);
    Ended.Output = Said.Output;
    Run.End.Outcome = expectedVerdict(*Own.Via, Ended, Active.Opened.Paths);
  }
  if (needsUnwatchedRun(Own, Run)) {
    Own.IsWatched = false;
    return orderToRun(Attempt);
  }
  Judgement Found = tia::judge(Chosen, Own, Run, [&] {
    return CanHide.get(Own.Owner, [&] {
      return canHideFailure(
          *Own.Owner, Active.results().Graphs.graphOf(
                          *Own.Owner, Active.Current, StartUpView::Whole));
    });
  });
  if (Own.isNarrowed() &&
      (Found.NeedsWholeRun || Run.End.Outcome == Verdict::NotRun)) {
    Own.Tests = Own.AllTests;
    return orderToRun(Attempt);
  }
  if (constexpr size_t LargestReplay = size_t{1} << 20;
      End && Own.Via->JudgedBy == Criterion::WholeRun &&
      Run.End.Outcome == Verdict::Passed && Said.Output.size() <= LargestReplay)
    Found.Results.front().Replay = toBytes(Replay{End->ExitCode, Said.Output});
  Attempt.Process = std::move(Run.Processes.front());
  Attempt.Results = std::move(Found.Results);
  return {ExecAction::End};
}

Error ExecSession::flush(ArrayRef<TestOutcome> Ran) {
  std::map<size_t, Lookup> Spared = std::exchange(Skipped, {});
  std::vector<TestOutcome> All = Ran;
  for (const auto &[Position, Known] : Spared)
    All.push_back({&Chosen.Tests[Position], nullptr, &Known});
  return All.empty()
             ? Error::success()
             : storeOutcomes(Active, Chosen, All,
                             wasRebuilt(Active.Current) ? Keeping::OnlyFailures
                                                        : Keeping::All);
}

Error ExecSession::store(ExecAttempt &Attempt) {
  std::lock_guard Lock(Mutex);
  const Job &Own = Attempt.Own;
  ResultContext &Context = Active.results();
  std::shared_ptr<const WatchedProcess> Process;
  if (!Attempt.Results.empty())
    Process = Log.add(Own, Own.Tests, Attempt.Process);
  std::vector<TestOutcome> Ran;
  auto Next = Attempt.Results.begin();
  for (auto [Position, Known] : llvm::zip(Own.AllTests, Attempt.Before)) {
    Decision &Test = Chosen.Tests[Position];
    if (!llvm::binary_search(Own.Tests, Position)) {
      Test.Spared = {Known.pass()->Time, Known.pass()->Microseconds, true};
      Skipped[Position] = std::move(Known);
      continue;
    }
    Next->Processes = {Process};
    Report.add(Position, std::move(*Next++));
    // A test that several entries run must pass in all of them.
    RanIn[Position].insert(Own.Via);
    if (const CaseResult &Sum = *Report.Results[Position];
        Sum.isBad() || RanIn[Position].size() == Test.Test->Entries.size())
      Ran.push_back({&Test, &Sum, &Known});
  }

  std::set<const Entry *> &Others = Open[Own.Owner];
  Others.erase(Own.Via);
  if (Ran.empty() && !Others.empty())
    return Error::success();
  Context.Inherited.assign(Attempt.Inherited);
  Error Failed = flush(Ran);
  if (Context.Shared && Others.empty())
    Context.Shared->publish(Own.Owner->Path);
  return Failed;
}

Error ExecSession::finish() {
  std::lock_guard Lock(Mutex);
  Error Failed = flush({});
  if (std::optional<SharedResults> &Shared = Active.results().Shared)
    Shared->publish();
  Active.Opened.Memos.flush();
  return Failed;
}

std::optional<Note> ExecSession::storeNote() {
  std::lock_guard Lock(Mutex);
  return tia::storeNote(Active);
}

} // namespace tia
