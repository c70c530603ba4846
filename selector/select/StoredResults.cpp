#include "selector/select/StoredResults.h"
#include "selector/select/Prerequisites.h"

namespace tia {

/// A result has seen what a CI job's script does to the test. So the jobs of
/// all workflows, and people's own machines, can share it.
static Layout ofAnyBaseline(Layout Places) {
  Places.Workflow.clear();
  Places.IsFromRevision = false;
  return Places;
}

ResultContext::ResultContext(const Snapshot &Current, const Settings &Config,
                             Layout Where, const Workspace &Paths, Cache &Memos)
    : Current(Current), Paths(Paths), Memos(Memos),
      Places(ofAnyBaseline(std::move(Where))), Graphs(Config, Places),
      Prints(Current, Graphs), Keys(resultKeys(Current, Prints)),
      Store(resultsPath(Paths.BuildDirectory)) {}

std::pair<const Program *, size_t>
ResultContext::find(const Decision &Test) const {
  return {Current.find(Test.Owner->Path), Test.Test - Test.Owner->Tests.data()};
}

ArrayRef<MachineQueries> ResultContext::queriesOf(const Program &Subject) {
  auto [Known, IsNew] = Queries.try_emplace(&Subject);
  if (IsNew)
    Known->second = machineQueries(Subject, Current, Graphs);
  return Known->second;
}

TracedKeys &ResultContext::tracedKeysOf(const Program &Subject) {
  if (std::exchange(TracedProgram, &Subject) != &Subject)
    Traced.emplace(Subject, keysOf(Subject), Current, Graphs, Prints);
  return *Traced;
}

static Hash configurationOf(const Program &Subject) {
  if (Subject.isScript() || Subject.Binaries.front()->Units.empty())
    return 0;
  const Record &Unit = *Subject.Binaries.front()->Units.front();
  return combine(hashOf(Unit.Compiler), hashOf(Unit.Options));
}

void ResultContext::connect(SharedStore Opened) {
  Hash OfBuild = 0;
  for (const Program &P : Current.Programs)
    OfBuild = OfBuild ? OfBuild : configurationOf(P);
  std::vector<SharedProgram> Programs;
  for (const Program &P : Current.Programs) {
    if (P.Tests.empty())
      continue;
    Programs.push_back({P.Path, P.isScript() ? OfBuild : configurationOf(P),
                        Digest(), P.Tests.size()});
    for (const ResultKey &Key : keysOf(P))
      Programs.back().State += Key.Value;
  }
  Shared.emplace(std::move(Opened), Programs);
}

bool Lookup::has(ResultKind Kind) const {
  return llvm::any_of(Matches, [&](const Result &R) { return R.Kind == Kind; });
}

const Result *Lookup::pass() const {
  auto Found = llvm::find_if(
      Matches, [](const Result &R) { return R.Kind == ResultKind::Pass; });
  return Found == Matches.end() || has(ResultKind::Failure) ? nullptr : &*Found;
}

namespace {

/// A result whose inputs hold, and whose traced key has yet to be checked.
struct TracedCandidate {
  Lookup *For;
  size_t Position;
  Result Stored;
  bool IsShared;
};

void addMatch(Lookup &Own, Result Stored, bool IsShared) {
  Own.Matches.insert(Own.Matches.end() - (IsShared ? 0 : Own.SharedCount),
                     std::move(Stored));
  Own.SharedCount += IsShared;
  Own.Changed.reset();
}

void matchTraces(TracedKeys &Keys, ArrayRef<TracedCandidate> Candidates) {
  for (; !Candidates.empty(); Candidates = Candidates.drop_front(
                                  std::min(Walk::Width, Candidates.size()))) {
    std::vector<size_t> Tests;
    std::vector<StringRef> Entered;
    for (const TracedCandidate &Own : Candidates.take_front(Walk::Width)) {
      Tests.push_back(Own.Position);
      Entered.emplace_back(Own.Stored.Entered);
    }
    for (auto [Key, Own] : llvm::zip(Keys.of(Tests, Entered), Candidates))
      if (Key == Own.Stored.TracedKey)
        addMatch(*Own.For, Own.Stored, Own.IsShared);
  }
}

/// A withdrawal also voids the copy of a pass that this machine has.
void applyWithdrawals(Lookup &Own, const TestId &Test, Digest Key,
                      const SharedResults &Shared) {
  bool HasNewer = false;
  Own.IsWithdrawn = Shared.withdrawnAt(Test, Key) > 0;
  for (Result &Stored : Own.Matches)
    if (uint64_t Time = Shared.withdrawnAt(Test, Stored.Key);
        Time == 0 || Stored.Time > Time) {
      HasNewer = true;
    } else if (Stored.Kind == ResultKind::Pass) {
      Stored.Kind = ResultKind::UnprovenPass;
      Own.IsWithdrawn = true;
    }
  Own.IsWithdrawn &= !HasNewer;
}

} // namespace

std::vector<Lookup> lookUpResults(ArrayRef<Decision> Tests, Recall From,
                                  ArrayRef<Result> Carried,
                                  ResultContext &Context) {
  std::multimap<TestId, const Result *> CarriedByTest;
  for (const Result &Own : Carried)
    CarriedByTest.emplace(Own.Test, &Own);
  const SharedResults *Shared =
      From == Recall::Stores && Context.Shared ? &*Context.Shared : nullptr;
  InputStates States = Context.inputStates();
  std::vector<Lookup> Found(Tests.size());
  std::map<const Program *, std::vector<TracedCandidate>> Traced;

  for (auto [Test, Own] : llvm::zip(Tests, Found)) {
    auto [Owner, Position] = Context.find(Test);
    const ResultKey &Key = Context.keysOf(*Owner)[Position];
    TestId Id = Test.id();
    std::vector<Result> Known = From == Recall::Stores
                                    ? Context.Store.find(Id, Key.Value)
                                    : std::vector<Result>();
    for (const auto &Pass : llvm::make_range(CarriedByTest.equal_range(Id)))
      Known.push_back(*Pass.second);
    size_t Local = Known.size();
    Own.HasResults = Local > 0;
    if (Shared && Key.IsTrusted)
      std::ranges::move(Shared->find(Id, Key.Value), std::back_inserter(Known));

    bool HasSameKey = false;
    for (auto [Index, Stored] : llvm::enumerate(Known)) {
      bool IsSame = Stored.Key == Key.Value, IsShared = Index >= Local;
      if (!Key.IsTrusted && Stored.Kind == ResultKind::Pass)
        Stored.Kind = ResultKind::UnprovenPass;
      const std::vector<Input> &Changes =
          States.changesIn(Stored.Used, *Owner, Owner->Tests[Position]);
      // Another machine's inputs explain something only where there are none
      // of this one.
      if (Own.Matches.empty() && !(IsShared && Own.HasResults) &&
          (IsSame ? !std::exchange(HasSameKey, true) : Index == 0))
        Own.Changed =
            Changes.empty() ? std::nullopt : std::optional(Changes.front());
      if (!Changes.empty())
        continue;
      Own.IsNewest |= IsSame && Index == 0 && !IsShared;
      if (IsSame)
        addMatch(Own, std::move(Stored), IsShared);
      else if (!Stored.Entered.empty() && !Owner->isScript())
        Traced[Owner].push_back({&Own, Position, std::move(Stored), IsShared});
    }
  }
  for (auto &[Owner, Candidates] : Traced) {
    // A failure must find each shared pass that it disproves.
    llvm::erase_if(Candidates, [](const TracedCandidate &Own) {
      return Own.For->IsNewest && !Own.IsShared;
    });
    if (!Candidates.empty())
      matchTraces(Context.tracedKeysOf(*Owner), Candidates);
  }
  if (Shared)
    for (auto [Test, Own] : llvm::zip(Tests, Found)) {
      auto [Owner, Position] = Context.find(Test);
      applyWithdrawals(Own, Test.id(), Context.keysOf(*Owner)[Position].Value,
                       *Shared);
    }
  return Found;
}

static Reason reasonFor(const Input &Changed) {
  if (Changed.Kind == Aspect::Variable)
    return {Cause::VariableChanged, Changed.Name};
  Reason Why{Changed.State == Input::Unstable  ? Cause::InputUnstable
             : Changed.Kind == Aspect::Listing ? Cause::ListingChanged
                                               : Cause::InputChanged,
             Changed.Name};
  if (Why.Kind == Cause::InputChanged)
    Why.Usage = Changed.Kind == Aspect::Code ? Use::WasStarted : Use::WasOpened;
  return Why;
}

/// Whether it rests only on what the test might use.
static bool isGuess(const Reason &Why) {
  return llvm::is_contained({Use::MayBeOpened, Use::MayBeStarted,
                             Use::MayBeReadByChild, Use::MayBeLoaded,
                             Use::MayBeUsedByScript},
                            Why.Usage);
}

static void applyResult(Decision &Test, const Lookup &Own, Memory Kind) {
  if (const Result *Pass = Own.pass()) {
    // Where results are the memory, they are what spares each test.
    if (Test.IsSelected || Kind == Memory::LastRun)
      Test.Spared = {Pass->Time, Pass->Microseconds, Test.IsSelected};
    if (std::exchange(Test.IsSelected, false)) {
      Test.Why.Unless = Exemption::Passed;
      Test.Basis = Evidence::Static;
    }
  } else if (Test.IsSelected) {
    bool IsVague = isGuess(Test.Why) || Test.Why.Kind == Cause::NoSharedResult;
    if (IsVague && Own.IsWithdrawn)
      Test.select({Cause::Withdrawn});
    else if (IsVague && Own.Changed)
      Test.select(reasonFor(*Own.Changed));
  } else if (Own.IsWithdrawn) {
    Test.select({Cause::Withdrawn});
  } else if (Own.has(ResultKind::Failure)) {
    Test.select({Cause::DidNotPass});
  } else if (Own.Changed) {
    // A trace map knows which parts of another program the test ran.
    if (Own.Changed->Kind != Aspect::Code ||
        Test.Why.Unless != Exemption::Trace)
      Test.select(reasonFor(*Own.Changed));
  } else if (Kind == Memory::LastRun && !Own.HasResults) {
    Test.select({Cause::NoResult});
  } else if (Kind == Memory::LastRun && Own.has(ResultKind::Skip) &&
             !Own.has(ResultKind::UnprovenPass)) {
    Test.select({Cause::SkippedItself});
  }
}

void applyResults(Selection &Chosen, ArrayRef<Lookup> Found, Memory Kind,
                  const Settings &Config) {
  std::vector<std::pair<Decision *, Decision>> Others;
  for (auto [Test, Own] : llvm::zip(Chosen.Tests, Found))
    if (!Test.IsSelected && Test.Why.selects())
      Others.emplace_back(&Test, Test);
    else if (!(Test.IsSelected &&
               (Test.IsBeyondFingerprint ||
                Test.Why.Detail == FileDetail::RunningWorkflow)) &&
             !anyMatches(Config.AlwaysRun, Test.Test->Name))
      applyResult(Test, Own, Kind);
  followPrerequisites(Chosen.Tests, {});
  for (auto &[Test, Before] : Others)
    *Test = std::move(Before);
  if (Chosen.countSpared() > 0)
    Chosen.RunAll = false;
}

} // namespace tia
