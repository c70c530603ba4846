#include "selector/run/NewResults.h"
#include "selector/run/UsedInputs.h"
#include <deque>
#include <ratio>

namespace tia {

namespace {

class ResultMaker {
public:
  ResultMaker(const Selection &Chosen, ResultContext &Context, int64_t Surveyed)
      : Chosen(Chosen), Context(Context), States(Context.inputStates()),
        Surveyed(Surveyed) {}

  void add(const Decision &Test, const CaseResult &Ran, ResultKind Kind,
           ResultUpdate &Update) {
    auto [Owner, Position] = Context.find(Test);
    const ResultKey &Key = Context.keysOf(*Owner)[Position];
    if (Kind == ResultKind::Pass &&
        (!Key.IsTrusted || !Ran.whyUnwatched().empty()))
      Kind = ResultKind::UnprovenPass;
    if (Kind == ResultKind::Pass && !Owner->isScript() &&
        llvm::none_of(Ran.Processes,
                      [](const auto &P) { return P->Seen.Units.empty(); }))
      WithProbes[Owner].push_back({Update.Added.size(), Position, &Ran});
    uint64_t Time = Surveyed / std::nano::den;
    if (Context.Shared)
      Time = std::max(Time, Context.Shared->earliestTime(Test.id(), Key.Value));
    Update.Added.push_back({Test.id(), Key.Value, Kind,
                            inputsOf(*Owner, Position, Ran), Ran.Microseconds,
                            Time, "", Digest(), Ran.Replay});
  }

  void addTraces(ResultUpdate &Update) {
    for (const auto &[Owner, Runs] : WithProbes) {
      TracedKeys &Keys = Context.tracedKeysOf(*Owner);
      for (size_t Done = 0; Done < Runs.size(); Done += Walk::Width)
        addTraces(Walk::batch(Runs, Done), Keys, Update);
    }
  }

private:
  struct ProbedRun {
    /// In ResultUpdate::Added, and in Program::Tests.
    size_t Added, Position;
    const CaseResult *Ran;
  };

  static void addTraces(ArrayRef<ProbedRun> Batch, TracedKeys &Keys,
                        ResultUpdate &Update) {
    std::deque<Observed> Merged;
    std::vector<size_t> Tests;
    std::vector<const ProbesByUnit *> Probes;
    for (const ProbedRun &Own : Batch) {
      Tests.push_back(Own.Position);
      Probes.push_back(&Own.Ran->Processes.front()->Seen.Units);
      if (Own.Ran->Processes.size() == 1)
        continue;
      Probes.back() = &Merged.emplace_back().Units;
      for (const auto &Process : Own.Ran->Processes)
        for (const auto &[Unit, More] : Process->Seen.Units)
          Merged.back().addProbes(Unit, More);
    }
    Strings Entered = Keys.enteredIn(Tests, Probes);
    for (auto [Key, Own, Functions] :
         llvm::zip(Keys.of(Tests, std::vector<StringRef>(Entered.begin(),
                                                         Entered.end())),
                   Batch, Entered))
      if (Key) {
        Update.Added[Own.Added].Entered = Functions;
        Update.Added[Own.Added].TracedKey = *Key;
      }
  }

  /// With the escapes of all its cases together.
  const std::pair<std::vector<UsedInput>, EscapeSet> &
  usedBy(const WatchedProcess &Process) {
    auto [Known, IsNew] = ByProcess.try_emplace(&Process);
    if (!IsNew)
      return Known->second;
    static const Observed Nothing;
    const Decision &First = Chosen.Tests[Process.Tests.front()];
    const Program &Owner = *Context.find(First).first;
    Known->second.first = usedInputs(
        Process.Seen, Process.Earlier ? *Process.Earlier : Nothing, Owner,
        Owner.Entries[Process.Via - First.Owner->Entries.data()],
        Context.Current, Context.Paths, States, Surveyed);
    for (size_t Position : Process.Tests)
      Known->second.second.Bits |=
          Context.keysOf(Owner)[Context.find(Chosen.Tests[Position]).second]
              .Print.Escapes.Bits;
    return Known->second;
  }

  std::shared_ptr<const Inputs> inputsOf(const Program &Owner, size_t Position,
                                         const CaseResult &Ran) {
    const TestCase &Test = Owner.Tests[Position];
    EscapeSet Own = Context.keysOf(Owner)[Position].Print.Escapes;
    MachineQueries Asks = Context.queriesOf(Owner)[Position];
    if (Own.leadsToBinaries() || !Test.Prerequisites.empty())
      Asks = {true, true};
    for (const auto &Process : Ran.Processes) {
      Asks.Variables |= Process->Earlier || !Process->Via->Run.Launcher.empty();
      Asks.Processor |= Process->Earlier || Process->Seen.AsksAboutProcessor;
    }
    // `main` may take them as its third argument.
    Asks.Variables |= Test.IsWholeEntry;
    if (!Test.Prerequisites.empty())
      Own.Bits = UINT8_MAX;
    std::shared_ptr<const Inputs> &Known =
        Shared[{Ran.Processes, Test.Entries, &Owner, Own.Bits, Asks.Variables,
                Asks.Processor}];
    if (Known)
      return Known;

    Input Processor{Asks.Processor ? Aspect::Content : Aspect::Existence,
                    ProcessorInput.str()};
    Processor.State = States.stateOf(Processor);
    Inputs Used{{Processor}, Asks.Variables};
    for (const auto &Process : Ran.Processes) {
      const auto &[All, Any] = usedBy(*Process);
      for (const auto &[Item, For] : All)
        if (For == Concerned::All ||
            (For == Concerned::Readers
                 ? Own.has(Escape::Files) || !Any.has(Escape::Files)
                 : Own.leadsToBinaries() ||
                       (For == Concerned::Starters && !Any.leadsToBinaries())))
          Used.Items.push_back(Item);
    }
    llvm::append_range(Used.Items, States.variablesOf(Used, Owner, Test));
    llvm::sort(Used.Items);
    Used.Items.erase(std::unique(Used.Items.begin(), Used.Items.end()),
                     Used.Items.end());
    return Known = std::make_shared<Inputs>(std::move(Used));
  }

  const Selection &Chosen;
  ResultContext &Context;
  InputStates States;
  const int64_t Surveyed;
  std::map<const WatchedProcess *, std::pair<std::vector<UsedInput>, EscapeSet>>
      ByProcess;
  std::map<std::tuple<decltype(CaseResult::Processes), std::vector<uint32_t>,
                      const Program *, uint8_t, bool, bool>,
           std::shared_ptr<const Inputs>>
      Shared;
  std::map<const Program *, std::vector<ProbedRun>> WithProbes;
};

/// Nothing for a run that shows neither a pass nor a failure.
std::optional<ResultKind> resultKindOf(const CaseResult &Ran) {
  if (Ran.Outcome == Verdict::Failed || Ran.IsFlaky)
    return ResultKind::Failure;
  if (Ran.staysSelected())
    return std::nullopt;
  return Ran.Outcome == Verdict::Passed ? ResultKind::Pass : ResultKind::Skip;
}

bool canBeShared(const Result &Own) {
  return Own.Kind == ResultKind::Pass &&
         llvm::any_of(Own.Used->Items, [](const Input &Item) {
           return Item.Name == ProcessorInput;
         });
}

void addSkipped(const Decision &Test, const Lookup &Known,
                ResultUpdate &Update) {
  if (Test.Spared) {
    ++Update.Counted.Spared;
    Update.Counted.Microseconds += Test.Spared->Microseconds;
  }
  if (Known.Matches.empty())
    return;
  const Result *Used = Known.pass() ? Known.pass() : Known.Matches.data();
  // This machine keeps a copy, for when the shared store is out of reach.
  bool IsShared = size_t(Used - Known.Matches.data()) >=
                  Known.Matches.size() - Known.SharedCount;
  (IsShared ? Update.Added : Update.Used).push_back(*Used);
}

void supersede(const Lookup &Known, ResultKind Kind, SharedResults *Shared,
               ResultUpdate &Update) {
  for (Result Old : Known.Matches)
    if (Kind == ResultKind::Failure && Old.Kind == ResultKind::Pass) {
      if (Shared)
        Shared->withdraw(Old);
      // A snapshot may bring the pass again, so it is not just removed.
      Old.Kind = ResultKind::Failure;
      Update.Added.push_back(std::move(Old));
    } else if (Old.Kind != ResultKind::Pass || Kind == ResultKind::Skip) {
      if (Kind != ResultKind::Failure || Old.Kind != ResultKind::Failure)
        Update.Removed.push_back(std::move(Old));
    }
}

/// Rather than keep a pass that a run has disproved, the whole store goes.
Error applyOrDrop(ResultStore &Store, const ResultUpdate &Update,
                  uint64_t Limit, bool Withdraws) {
  Error Failed = Store.apply(Update, Limit);
  if (Failed && Withdraws)
    std::remove(Store.Path.c_str());
  return Failed;
}

} // namespace

Error storeOutcomes(const Session &Active, const Selection &Chosen,
                    ArrayRef<TestOutcome> Outcomes, Keeping What) {
  Expected<uint64_t> Limit = resultsSizeLimit();
  if (!Limit)
    return Limit.takeError();
  ResultContext &Context = Active.results();
  SharedResults *Shared = Context.Shared ? &*Context.Shared : nullptr;
  ResultMaker Maker(Chosen, Context, Active.Current.Began);
  ResultUpdate Update;
  bool Withdraws = false;
  for (auto [Test, Ran, Known] : Outcomes) {
    std::optional<ResultKind> Kind = Ran ? resultKindOf(*Ran) : std::nullopt;
    if (What == Keeping::OnlyFailures && Kind != ResultKind::Failure)
      continue;
    Update.Counted.Ran += Ran != nullptr;
    if (Kind) {
      Withdraws |= Known->pass() && Kind == ResultKind::Failure;
      supersede(*Known, *Kind, Shared, Update);
      Maker.add(*Test, *Ran, *Kind, Update);
    } else if (!Ran) {
      addSkipped(*Test, *Known, Update);
      // The first release stored no results. Each test that its last run
      // vouches for gets one, so that the static rules go on deciding about it.
      if (!Known->HasResults && Known->Matches.empty() &&
          needsMigration(Active))
        Maker.add(*Test, {}, ResultKind::UnprovenPass, Update);
    }
  }
  Maker.addTraces(Update);
  if (What == Keeping::OnlyFailures && Update.Added.empty())
    return Error::success();
  if (Shared)
    for (const Result &Own : llvm::concat<Result>(Update.Used, Update.Added))
      if (canBeShared(Own))
        Shared->offer(Own);
  Error Failed = applyOrDrop(Context.Store, Update, *Limit, Withdraws);
  Context.Added = std::move(Update.Added);
  return Failed;
}

/// For a run whose keys are unknown.
static Error forgetFailedTests(const Project &Opened, const Selection &Chosen,
                               const RunReport &Report) {
  ResultUpdate Update;
  for (auto [Test, Ran] : llvm::zip(Chosen.Tests, Report.Results))
    if (Ran && resultKindOf(*Ran) == ResultKind::Failure)
      Update.Forgotten.push_back(Test.id());
  Expected<uint64_t> Limit = resultsSizeLimit();
  if (!Limit || Update.Forgotten.empty())
    return Limit.takeError();
  ResultStore Store(resultsPath(Opened.Paths.BuildDirectory));
  return applyOrDrop(Store, Update, *Limit, true);
}

Error storeResults(const Session &Active, const Selection &Chosen,
                   const RunReport &Report, Keeping What) {
  if (!Active.MadeResults || Active.MadeResults->Found.empty() ||
      wasRebuilt(Active.Current))
    return forgetFailedTests(Active.Opened, Chosen, Report);
  ResultContext &Context = Active.results();
  std::vector<TestOutcome> Outcomes;
  Outcomes.reserve(Chosen.Tests.size());
  for (auto [Test, Ran, Known] :
       llvm::zip(Chosen.Tests, Report.Results, Context.Found))
    Outcomes.push_back({&Test, Ran ? &*Ran : nullptr, &Known});
  Error Failed = storeOutcomes(Active, Chosen, Outcomes, What);
  Active.Opened.Memos.flush();
  if (Context.Shared)
    Context.Shared->publish();
  return Failed;
}

} // namespace tia
