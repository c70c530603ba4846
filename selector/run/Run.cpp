#include "selector/run/Run.h"
#include "selector/run/Split.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"
#include <chrono>
#include <thread>

namespace tia {

namespace {

/// After so many cases of an entry have ended its process, the run is red
/// enough.
constexpr unsigned MostRestarts = 20;

/// How one entry has fared so far.
struct EntryState {
  /// What an attempt is to run.
  std::vector<size_t> Tests;
  /// Of the latest attempt, by position.
  std::map<size_t, CaseResult> Results;
  /// In earlier attempts.
  std::map<size_t, CaseResult> Failures;
  llvm::DenseSet<size_t> Passes;
  unsigned Attempts = 1, Restarts = 0;
  bool IsWatched = true;
};

class Rounds {
public:
  Rounds(const Selection &Chosen, const RunSettings &Settings,
         const RunPolicy &Policy, RunObserver &Observer)
      : Chosen(Chosen), Settings(Settings), Policy(Policy), Observer(Observer),
        Planner(Chosen), Durations(Settings.Past) {}

  RunReport run() {
    InterruptGuard Guard;
    auto Start = std::chrono::steady_clock::now();
    std::vector<Job> Jobs = firstJobs();
    for (Job &Own : Jobs) {
      Own.IsSupport = false;
      States[Own.Via].Tests = Own.Tests;
    }
    while (!Jobs.empty()) {
      for (Job &Own : Jobs)
        Own.IsWatched = States[Own.Via].IsWatched;
      std::vector<Job> Next = runOnce(Jobs);
      for (Job &Own : Next)
        Own.Parts.clear();
      Jobs = interruption() ? std::vector<Job>() : Planner.complete(Next);
    }
    RunReport Report = gather();
    Report.Seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
            .count();
    return Report;
  }

private:
  std::vector<Job> firstJobs() {
    std::vector<bool> IsWanted;
    IsWanted.reserve(Chosen.Tests.size());
    for (const Decision &Test : Chosen.Tests)
      IsWanted.push_back(Test.IsSelected || Policy.Which == Scope::All);
    for (const Job &Whole : Planner.entries())
      if (mayTimeOut(Whole))
        for (size_t Position : Whole.AllTests)
          IsWanted[Position] = true;
    std::vector<Job> Jobs = Planner.plan([&](size_t I) { return IsWanted[I]; });
    Planner.widenInexact(Jobs, Settings.Jobs
                                   ? Settings.Jobs
                                   : std::thread::hardware_concurrency());
    if (Policy.Splits)
      splitJobs(Jobs, Chosen, Planner, Settings);
    return Jobs;
  }

  /// The limit is for all cases of an entry together, so no part can show it.
  bool mayTimeOut(const Job &Own) const {
    double Limit = Settings.timeoutOf(*Own.Via);
    return Limit > 0 && knownSeconds(Chosen, Own.AllTests, Durations) > Limit;
  }

  /// Gives the jobs of the next round.
  std::vector<Job> runOnce(ArrayRef<Job> Jobs) {
    for (const Job &Own : Jobs)
      Total += Own.Tests.size();
    std::map<const Job *, Judgement> Ended;
    // The entries whose runs do not count, since watching or splitting may have
    // spoilt them.
    llvm::StringSet<> Spoilt;
    auto IsSpoilt = [&](const Job &Own) {
      if (llvm::any_of(Own.Via->Prerequisites,
                       [&](StringRef Name) { return Spoilt.contains(Name); }))
        Spoilt.insert(Own.Via->Name);
      return Spoilt.contains(Own.Via->Name);
    };
    std::string Problem = toString(runRound(
        Chosen, Jobs, RoundKind::Plain, Settings,
        {[&](size_t Count, StringRef Name) {
           Observer.onProgress(Done = std::min(Done + Count, Total), Total,
                               Name);
         },
         [&](const Job &Own, EntryRun Run) {
           if (needsUnwatchedRun(Own, Run)) {
             States[Own.Via].IsWatched = false;
             Spoilt.insert(Own.Via->Name);
           }
           std::optional<EntryRun> Joined;
           if (!Own.Parts.empty() && !(Joined = joinParts(Chosen, Own, Run)))
             Spoilt.insert(Own.Via->Name);
           if (IsSpoilt(Own))
             return;
           Judgement &Found = Ended[&Own] =
               judge(Chosen, Own, Joined ? *Joined : Run, [&] {
                 auto [Known, IsNew] = CanHide.try_emplace(Own.Owner);
                 return Known->second = IsNew
                                            ? Policy.CanHideFailure(*Own.Owner)
                                            : Known->second;
               });
           addWatched(Own, Run, Found);
           for (auto [Position, Result] : llvm::zip(Own.Tests, Found.Results))
             if (Result.Outcome == Verdict::Failed && !Found.NeedsWholeRun)
               Observer.onFailure(Chosen.Tests[Position], Result);
         }}));

    std::vector<Job> Next;
    auto [Cause, Said] = StringRef(Problem).split('\n');
    for (const Job &Own : Jobs) {
      if (IsSpoilt(Own) && Problem.empty() && !interruption()) {
        if (!Own.IsSupport)
          Next.push_back(Own);
        for (size_t Position : Own.Tests)
          States[Own.Via].Results.try_emplace(
              Position,
              CaseResult{Verdict::NotRun, 0, "the run was interrupted"});
        continue;
      }
      auto Known = Ended.find(&Own);
      if (Known != Ended.end() && Problem.empty()) {
        absorb(Own, std::move(Known->second), Next);
        continue;
      }
      // A failure of the runner belongs to all that it ran.
      CaseResult Shared{
          Known == Ended.end() ? Verdict::NotRun : Verdict::Failed, 0,
          interruption()    ? "the run was interrupted"
          : Problem.empty() ? "its runner did not start it"
                            : Cause.str(),
          std::exchange(Said, "").str()};
      Shared.SharesFailure = true;
      if (!Shared.Output.empty())
        Observer.onFailure(Chosen.Tests[Own.Tests.front()], Shared);
      for (size_t Position : Own.Tests)
        States[Own.Via].Results[Position] = {
            Shared.Outcome, 0,   Shared.Cause, std::exchange(Shared.Output, ""),
            Doubt::None,    true};
    }
    return Next;
  }

  void addWatched(const Job &Own, EntryRun &Run, Judgement &Found) {
    for (auto [Part, Ran] : llvm::zip(
             Own.Parts.empty() ? std::vector<std::vector<size_t>>{Own.Tests}
                               : Own.Parts,
             Run.Processes)) {
      auto Process = Log.add(Own, Part, Ran);
      for (size_t Position : Part)
        Found
            .Results[llvm::lower_bound(Own.Tests, Position) - Own.Tests.begin()]
            .Processes = {Process};
    }
  }

  void absorb(const Job &Own, Judgement Found, std::vector<Job> &Next) {
    EntryState &State = States[Own.Via];
    auto Again = [&](std::vector<size_t> Tests) -> Job & {
      Job &Later = Next.emplace_back(Own);
      Later.Tests = std::move(Tests);
      return Later;
    };
    bool HasFailed = false;
    for (auto [Position, Result] : llvm::zip(Own.Tests, Found.Results)) {
      HasFailed |= Result.isBad();
      if (Own.isNarrowed() && !Result.isBad())
        Durations[Chosen.Tests[Position].id()].Microseconds =
            Result.Microseconds * Chosen.Tests[Position].Test->Entries.size();
      // A set-up that runs again for another entry takes back no failure.
      if (!Own.IsSupport || Result.isBad() || !State.Results.contains(Position))
        State.Results[Position] = std::move(Result);
    }
    if (Own.IsSupport)
      return;

    if (State.Restarts == 0 && Own.isNarrowed() &&
        (Found.NeedsWholeRun || (!HasFailed && mayTimeOut(Own)))) {
      for (CaseResult &Result : llvm::make_second_range(State.Results))
        Result = {Verdict::NotRun, 0, "the run was interrupted"};
      Again(State.Tests = Own.AllTests);
      return;
    }
    // The whole attempt is repeated, since a case alone may pass for lack of
    // the neighbour that breaks it.
    if (State.Attempts <= retriesFor(State)) {
      for (const auto &[Position, Result] : State.Results)
        if (Result.Outcome == Verdict::Failed)
          State.Failures[Position] = Result;
        else if (Result.Outcome == Verdict::Passed)
          State.Passes.insert(Position);
      ++State.Attempts;
      State.Restarts = 0;
      Again(State.Tests);
      return;
    }
    if (!Found.Unfinished.empty() && ++State.Restarts <= MostRestarts)
      if (Job &Rest = Again(Found.Unfinished);
          !Rest.canBeNarrowed() || !Planner.hasExactFilter(Rest))
        Next.pop_back();
  }

  unsigned retriesFor(const EntryState &State) const {
    unsigned Retries = 0;
    for (const auto &[Position, Result] : State.Results)
      if (Result.isBad())
        Retries = std::max<unsigned>({Retries, Policy.Retries,
                                      Policy.Which == Scope::All &&
                                          Result.Outcome == Verdict::Failed &&
                                          !Chosen.Tests[Position].IsSelected});
    return Retries;
  }

  RunReport gather() {
    RunReport Report;
    Report.Results.resize(Chosen.Tests.size());
    for (const Job &Whole : Planner.entries()) {
      EntryState &State = States[Whole.Via];
      for (auto &[Position, Result] : State.Results) {
        auto Earlier = State.Failures.find(Position);
        bool HasFailed = Earlier != State.Failures.end();
        bool IsFlaky = Result.Outcome == Verdict::Failed
                           ? State.Passes.contains(Position)
                           : HasFailed && !Result.isBad();
        // Only a retry that the user has asked for takes back a failure.
        if (IsFlaky && HasFailed && Policy.Retries == 0)
          Result = Earlier->second;
        else if (IsFlaky && HasFailed)
          Result.Output = Earlier->second.Output;
        Result.IsFlaky = IsFlaky;
        Report.add(Position, std::move(Result));
      }
    }
    return Report;
  }

  const Selection &Chosen;
  const RunSettings &Settings;
  const RunPolicy &Policy;
  RunObserver &Observer;
  const JobPlanner Planner;
  History Durations;
  WatchLog Log;
  std::map<const Entry *, EntryState> States;
  std::map<const Program *, bool> CanHide;
  size_t Done = 0, Total = 0;
};

} // namespace

void RunReport::add(size_t Position, CaseResult Result) {
  std::optional<CaseResult> &Kept = Results[Position];
  if (!Kept) {
    Kept = std::move(Result);
    return;
  }
  auto Rank = [](const CaseResult &R) {
    return std::tuple(R.isBad(), R.Outcome == Verdict::Failed,
                      R.staysSelected(), R.Outcome == Verdict::Passed);
  };
  Kept->Microseconds = Result.Microseconds += Kept->Microseconds;
  Kept->IsFlaky = Result.IsFlaky |= Kept->IsFlaky;
  llvm::append_range(Result.Processes, Kept->Processes);
  Kept->Processes = Result.Processes;
  if (Rank(Result) > Rank(*Kept))
    Kept = std::move(Result);
}

size_t RunReport::count(Verdict Outcome) const {
  return llvm::count_if(Results, [&](const std::optional<CaseResult> &Result) {
    return Result && Result->Outcome == Outcome;
  });
}

bool RunReport::succeeded() const {
  return llvm::none_of(Results, [](const std::optional<CaseResult> &Result) {
    return Result && Result->isBad();
  });
}

RunReport runTests(const Selection &Chosen, const RunSettings &Settings,
                   const RunPolicy &Policy, RunObserver &Observer) {
  return Rounds(Chosen, Settings, Policy, Observer).run();
}

History historyAfter(const Selection &Chosen, const RunReport &Report,
                     const History &Past) {
  History Next;
  for (auto [Test, Result] : llvm::zip(Chosen.Tests, Report.Results)) {
    PastResult &Kept = Next[Test.id()];
    if (auto Known = Past.find(Test.id()); Known != Past.end())
      Kept.Microseconds = Known->second.Microseconds;
    else if (Test.Spared)
      Kept.Microseconds = Test.Spared->Microseconds;
    Kept.IsPending |= Result ? Result->staysSelected() : Test.IsSelected;
    Kept.IsFlaky |= Result && Result->IsFlaky;
    if (Result && !Kept.Microseconds)
      Kept.Microseconds = Result->Microseconds;
    // 0 means unknown, and shards would take a quick test for an average one.
    if (Result && !Result->isBad())
      Kept.Microseconds = std::max<uint64_t>(Result->Microseconds, 1);
  }
  return Next;
}

} // namespace tia
