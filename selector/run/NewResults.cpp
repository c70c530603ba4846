#include "selector/run/NewResults.h"
#include "selector/run/UsedInputs.h"
#include <ctime>
#include <deque>

namespace tia {

namespace {

/// For each test, whether code other than a framework's or a runtime's can ask
/// for a variable on its behalf.
std::vector<bool> variableReaders(const Program &Subject,
                                  ResultContext &Context) {
  std::vector<bool> Readers(Subject.Tests.size(), Subject.isScript());
  if (Subject.isScript())
    return Readers;
  ProgramGraph Code =
      Context.Graphs.graphOf(Subject, Context.Current, finestView(Subject));
  std::vector<NodeId> Asked, Askers;
  for (StringRef Name : {"getenv", "secure_getenv", "environ", "__environ",
                         "_ZN7testing8internal5posix6GetEnvEPKc"})
    Asked.push_back(Code.find(nodeKey(NodeKind::Symbol, hashOf(Name))));
  for (NodeId Id = 0; Id < Code.size(); ++Id)
    if (const Node &N = Code[Id];
        llvm::any_of(
            Code.edges(Id),
            [&](Edge Own) { return llvm::is_contained(Asked, Own.To); }) &&
        (N.Kind == NodeKind::Foreign
             ? !isRuntimeLibrary(N.Text) && !isFrameworkFile(N.Text)
             : !N.Named.has(Trait::InFramework) ||
                   N.Named.has(Trait::TestBody)))
      Askers.push_back(Id);

  Walk Reach(Code);
  for (size_t Done = 0; Done < Readers.size() && !Askers.empty();
       Done += Walk::Width) {
    Reach.runFrom(Walk::batch(Code.Tests, Done));
    Walk::Mask Tests = 0;
    for (NodeId Id : Askers)
      Tests |= Reach.at(Id);
    Walk::forEachBit(Tests, [&](size_t Bit) { Readers[Done + Bit] = true; });
  }
  return Readers;
}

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
        (!Key.Print.isTrusted() || !Ran.whyUnwatched().empty()))
      Kind = ResultKind::UnprovenPass;
    if (Kind == ResultKind::Pass && !Owner->isScript() &&
        llvm::none_of(Ran.Processes,
                      [](const auto &P) { return P->Seen.Units.empty(); }))
      WithProbes[Owner].push_back({Update.Added.size(), Position, &Ran});
    Update.Added.push_back({Test.id(), Key.Value, Kind,
                            inputsOf(*Owner, Position, Ran), Ran.Microseconds,
                            static_cast<uint64_t>(std::time(nullptr))});
  }

  void addTraces(ResultUpdate &Update) {
    for (const auto &[Owner, Runs] : WithProbes) {
      TracedKeys Keys(*Owner, Context.keysOf(*Owner), Context.Current,
                      Context.Graphs, Context.Prints);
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
    auto [Readers, IsNewProgram] = ReadersOf.try_emplace(&Owner);
    if (IsNewProgram)
      Readers->second = variableReaders(Owner, Context);
    const TestCase &Test = Owner.Tests[Position];
    EscapeSet Own = Context.keysOf(Owner)[Position].Print.Escapes;
    // `main` may take them as its third argument.
    bool ReadsVariables =
        Readers->second[Position] || Test.IsWholeEntry ||
        Own.leadsToBinaries() || !Test.Prerequisites.empty() ||
        llvm::any_of(Ran.Processes, [](const auto &P) { return P->Earlier; });
    if (!Test.Prerequisites.empty())
      Own.Bits = UINT8_MAX;
    std::shared_ptr<const Inputs> &Known =
        Shared[{Ran.Processes, Test.Entries, &Owner, Own.Bits, ReadsVariables}];
    if (Known)
      return Known;

    Inputs Used{{}, ReadsVariables};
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
  std::map<const Program *, std::vector<bool>> ReadersOf;
  std::map<const WatchedProcess *, std::pair<std::vector<UsedInput>, EscapeSet>>
      ByProcess;
  std::map<std::tuple<decltype(CaseResult::Processes), std::vector<uint32_t>,
                      const Program *, uint8_t, bool>,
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

ResultUpdate newResults(const Selection &Chosen, const RunReport &Report,
                        ArrayRef<Lookup> Before, ResultContext &Context,
                        int64_t Surveyed) {
  ResultUpdate Update;
  ResultMaker Maker(Chosen, Context, Surveyed);
  for (auto [Test, Ran, Known] :
       llvm::zip(Chosen.Tests, Report.Results, Before)) {
    if (!Ran) {
      if (!Known.Matches.empty())
        Update.Used.push_back(Known.pass() ? *Known.pass() : Known.Matches[0]);
      if (Test.Spared) {
        ++Update.Counted.Spared;
        Update.Counted.Microseconds += Test.Spared->Microseconds;
      }
      continue;
    }
    ++Update.Counted.Ran;
    std::optional<ResultKind> Kind = resultKindOf(*Ran);
    if (!Kind)
      continue;
    for (Result Old : Known.Matches)
      if (*Kind == ResultKind::Failure && Old.Kind == ResultKind::Pass) {
        // A snapshot may bring the pass again, so it is not just removed.
        Old.Kind = ResultKind::Failure;
        Update.Added.push_back(std::move(Old));
      } else if (Old.Kind != ResultKind::Pass || *Kind == ResultKind::Skip) {
        if (*Kind != ResultKind::Failure || Old.Kind != ResultKind::Failure)
          Update.Removed.push_back(std::move(Old));
      }
    Maker.add(Test, *Ran, *Kind, Update);
  }
  Maker.addTraces(Update);
  return Update;
}

/// The first release stored no results. This gives one to each test that its
/// last run vouches for, so that the static rules go on deciding about it.
void addMigratedResults(const Selection &Chosen, const RunReport &Report,
                        ArrayRef<Lookup> Before, ResultContext &Context,
                        ResultUpdate &Update) {
  ResultMaker Maker(Chosen, Context, 0);
  for (auto [Test, Ran, Known] :
       llvm::zip(Chosen.Tests, Report.Results, Before))
    if (!Ran && !Known.HasResults)
      Maker.add(Test, {}, ResultKind::UnprovenPass, Update);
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

Error storeResults(const Session &Active, const Selection &Chosen,
                   const RunReport &Report, Keeping What) {
  Expected<uint64_t> Limit = resultsSizeLimit();
  if (!Limit)
    return Limit.takeError();
  if (What == Keeping::OnlyFailures || wasRebuilt(Active.Current)) {
    ResultUpdate Update;
    for (auto [Test, Ran] : llvm::zip(Chosen.Tests, Report.Results))
      if (Ran && resultKindOf(*Ran) == ResultKind::Failure)
        Update.Forgotten.push_back(Test.id());
    if (Update.Forgotten.empty())
      return Error::success();
    ResultStore Store(resultsPath(Active.Opened.Paths.BuildDirectory));
    return applyOrDrop(Store, Update, *Limit, true);
  }
  ResultContext &Context = Active.results();
  ResultUpdate Update =
      newResults(Chosen, Report, Context.Found, Context, Active.Current.Began);
  if (needsMigration(Active))
    addMigratedResults(Chosen, Report, Context.Found, Context, Update);
  Active.Opened.Memos.flush();
  bool Withdraws = false;
  for (auto [Ran, Known] : llvm::zip(Report.Results, Context.Found))
    Withdraws |=
        Ran && Known.pass() && resultKindOf(*Ran) == ResultKind::Failure;
  return applyOrDrop(Context.Store, Update, *Limit, Withdraws);
}

} // namespace tia
