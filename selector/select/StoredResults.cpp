#include "selector/select/StoredResults.h"
#include "selector/select/Prerequisites.h"

namespace tia {

static Layout ofAnyBaseline(Layout Places) {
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
};

void matchTraces(const Program &Subject, ArrayRef<TracedCandidate> Candidates,
                 ResultContext &Context) {
  TracedKeys Keys(Subject, Context.keysOf(Subject), Context.Current,
                  Context.Graphs, Context.Prints);
  for (; !Candidates.empty(); Candidates = Candidates.drop_front(
                                  std::min(Walk::Width, Candidates.size()))) {
    std::vector<size_t> Tests;
    std::vector<StringRef> Entered;
    for (const TracedCandidate &Own : Candidates.take_front(Walk::Width)) {
      Tests.push_back(Own.Position);
      Entered.emplace_back(Own.Stored.Entered);
    }
    for (auto [Key, Own] : llvm::zip(Keys.of(Tests, Entered), Candidates))
      if (Key == Own.Stored.TracedKey) {
        Own.For->Matches.push_back(Own.Stored);
        Own.For->Changed.reset();
      }
  }
}

} // namespace

std::vector<Lookup> lookUpResults(const Selection &Chosen, ResultStore *Store,
                                  ArrayRef<Result> Carried,
                                  ResultContext &Context) {
  std::multimap<TestId, const Result *> CarriedByTest;
  for (const Result &Own : Carried)
    CarriedByTest.emplace(Own.Test, &Own);
  InputStates States = Context.inputStates();
  std::vector<Lookup> Found(Chosen.Tests.size());
  std::map<const Program *, std::vector<TracedCandidate>> Traced;

  for (auto [Test, Own] : llvm::zip(Chosen.Tests, Found)) {
    auto [Owner, Position] = Context.find(Test);
    const ResultKey &Key = Context.keysOf(*Owner)[Position];
    std::vector<Result> Known =
        Store ? Store->find(Test.id(), Key.Value) : std::vector<Result>();
    for (const auto &[Id, Stored] :
         llvm::make_range(CarriedByTest.equal_range(Test.id())))
      Known.push_back(*Stored);
    Own.HasResults = !Known.empty();

    bool HasSameKey = false;
    for (Result &Stored : Known) {
      bool IsSame = Stored.Key == Key.Value, IsFirst = &Stored == Known.data();
      if (!Key.Print.isTrusted() && Stored.Kind == ResultKind::Pass)
        Stored.Kind = ResultKind::UnprovenPass;
      const std::vector<Input> &Changes =
          States.changesIn(Stored.Used, *Owner, Owner->Tests[Position]);
      if (IsSame ? !std::exchange(HasSameKey, true) : IsFirst)
        Own.Changed =
            Changes.empty() ? std::nullopt : std::optional(Changes.front());
      if (!Changes.empty())
        continue;
      Own.IsNewest |= IsSame && IsFirst;
      if (IsSame)
        Own.Matches.push_back(Stored);
      else if (!Stored.Entered.empty() && !Owner->isScript())
        Traced[Owner].push_back({&Own, Position, Stored});
    }
    if (!Own.Matches.empty())
      Own.Changed.reset();
  }
  for (auto &[Owner, Candidates] : Traced) {
    llvm::erase_if(Candidates, [](const TracedCandidate &Own) {
      return Own.For->IsNewest;
    });
    if (!Candidates.empty())
      matchTraces(*Owner, Candidates, Context);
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
    if (Own.Changed && isGuess(Test.Why))
      Test.select(reasonFor(*Own.Changed));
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
    else if (!(Test.IsSelected && Test.IsBeyondFingerprint) &&
             !anyMatches(Config.AlwaysRun, Test.Test->Name))
      applyResult(Test, Own, Kind);
  followPrerequisites(Chosen.Tests, {});
  for (auto &[Test, Before] : Others)
    *Test = std::move(Before);
  if (Chosen.countSpared() > 0)
    Chosen.RunAll = false;
}

} // namespace tia
