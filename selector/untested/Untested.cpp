#include "selector/untested/Untested.h"
#include "selector/graph/Walk.h"
#include "selector/select/PossibleUses.h"
#include "selector/untested/Observations.h"
#include "support/Parallel.h"

namespace tia {
namespace {

/// All tests walk as one, which can only add virtual methods to their reach.
class UntestedFinder {
public:
  UntestedFinder(const Session &Active, const OriginalFiles &Originals,
                 FunctionsByPlace Functions)
      : Current(Active.Current), Originals(Originals),
        Graphs(Active.Opened.Config, Active.Opened.Places),
        Seen(observationsOf(Active, Graphs)), Open(std::move(Functions)) {}

  UntestedCode run(const Baseline *Base) && {
    forEachHolder([](const Program &P) { return !P.Tests.empty(); });
    forEachHolder([](const Program &P) { return P.Tests.empty(); });

    const TestCase *Starter = nullptr, *Loader = nullptr;
    if (!InExecutables.empty() || !InLibraries.empty())
      Loader = Starter = blindTestWith(Escape::Programs);
    if (!Loader && !InLibraries.empty())
      Loader = blindTestWith(Escape::Modules);
    FunctionsByPlace Doubtful;
    for (auto [User, Places] :
         {std::pair(Starter, &InExecutables), std::pair(Loader, &InLibraries)})
      for (const FunctionPlace &Place : *Places)
        if (User)
          Doubtful.insert(Open.extract(Place));

    UntestedCode Found{outermost(std::move(Open), Base)};
    if (Loader && !Doubtful.empty()) {
      Note &Own = Found.Notes.emplace_back(
          Note{NoteKind::PerhapsUntested,
               Loader->Name.empty() ? "a test" : Loader->Name});
      for (UntestedFunction &Each : outermost(std::move(Doubtful), nullptr))
        Own.Current.push_back(std::move(Each.Name));
    }
    return Found;
  }

private:
  // The bits of a walk.
  static constexpr Walk::Mask Plain = 1, Probed = 2, Whole = 4;

  void forEachHolder(llvm::function_ref<bool(const Program &)> Counts) {
    constexpr size_t MostGraphs = 8;
    inParallel(Current.Programs.size(), MostGraphs, [&](size_t I) {
      const Program &P = Current.Programs[I];
      if (Counts(P) && llvm::any_of(P.Binaries, [&](const auto &B) {
            return llvm::any_of(
                B->Units, [&](const auto &Unit) { return holdsOpen(*Unit); });
          }))
        visit(P);
    });
  }

  bool holdsOpen(const Record &Unit) {
    std::lock_guard Hold(Lock);
    return llvm::any_of(Unit.Files, [&](const SourceFile &File) {
      const std::string &Path = Originals.pathOf(File);
      auto Next = Open.lower_bound({Path, 0});
      return Next != Open.end() && Next->first.first == Path;
    });
  }

  void walkFromTests(const Program &P, const ProgramGraph &Code, Walk &Reach) {
    auto BitOf = [](Sight How) {
      return How == Sight::Functions ? Probed : Plain;
    };
    for (auto [Test, Root] : llvm::zip(P.Tests, Code.Tests))
      Reach.add(Root, BitOf(Seen.of(Test)));
    if (auto Used = Seen.Used.find(&P); Used != Seen.Used.end())
      Reach.add(Code.WholeProgram, BitOf(Used->second));
    else if (P.Binaries.front()->Kind != BinaryKind::Archive)
      Reach.add(Code.WholeProgram, Whole);
    Reach.run();
  }

  /// The keys of the nodes that a trace speaks about. It is silent about an
  /// initialiser whose variables its test does not use.
  llvm::DenseSet<Hash> coveredByProbes(const Program &P) {
    ProgramGraph Code = Graphs.graphOf(P, Current, finestView(P));
    Walk Reach(Code);
    walkFromTests(P, Code, Reach);
    llvm::DenseSet<Hash> Keys;
    for (auto [Id, Bits] : Reach.reached())
      if (Bits & Probed)
        Keys.insert(Code[Id].Key);
    return Keys;
  }

  void visit(const Program &P) {
    ProgramGraph Code = Graphs.graphOf(P, Current, StartUpView::Whole);
    Walk Reach(Code);
    walkFromTests(P, Code, Reach);
    llvm::DenseSet<Hash> Covered;
    if (Reach.at(Code.StartUp) & Probed)
      Covered = coveredByProbes(P);
    auto IsPassedBy = [&](const Node &N) {
      return Covered.contains(N.Key) &&
             !Seen.Entered.contains({N.file().str(), functionId(N.name())});
    };
    bool IsExecutable = P.Binaries.front()->Kind == BinaryKind::Executable;
    for (const LinkedUnit *Unit : Code.Units)
      if (holdsOpen(*Unit->Content))
        Code.forEachDefinition(*Unit, [&](SymbolIndex, const SymbolOutline &S,
                                          NodeId Id) {
          Walk::Mask Bits = Reach.at(Id);
          if (!Bits || !S.Line || S.Kind != SymbolKind::Function)
            return;
          FunctionPlace Place{Originals.pathOf(Unit->Content->Files[S.File]),
                              S.Line};
          std::lock_guard Hold(Lock);
          auto Own = Open.find(Place);
          if (Own == Open.end())
            return;
          if (Bits & Plain || (Bits & Probed && !IsPassedBy(Code[Id]))) {
            Open.erase(Own);
            InExecutables.erase(Place);
            InLibraries.erase(Place);
            return;
          }
          Own->second.IsPassedBy |= (Bits & Probed) != 0;
          if (Bits & Whole)
            (IsExecutable ? InExecutables : InLibraries).insert(Place);
        });
  }

  /// A test that can use other binaries, and that nothing shows not to.
  const TestCase *blindTestWith(Escape Kind) {
    for (const Program &P : Current.Programs) {
      std::vector<size_t> Blind;
      for (auto [Position, Test] : llvm::enumerate(P.Tests))
        if (Seen.of(Test) == Sight::None)
          Blind.push_back(Position);
      if (!Blind.empty() && P.isScript())
        return &P.Tests[Blind.front()];
      if (Blind.empty() || !Graphs.escapesOf(P).has(Kind))
        continue;
      ProgramGraph Code = Graphs.graphOf(P, Current, StartUpView::Whole);
      for (auto [Position, Reaches] : llvm::zip(
               Blind, reachSuspects(Code, Blind, {{Code.escape(Kind), {}}})))
        if (Reaches)
          return &P.Tests[Position];
    }
    return nullptr;
  }

  const Snapshot &Current;
  const OriginalFiles &Originals;
  GraphCache Graphs;
  const Observations Seen;
  std::mutex Lock;
  /// Not known to be tested so far.
  FunctionsByPlace Open;
  /// Those of Open that run only if a test starts or loads their binary.
  std::set<FunctionPlace> InExecutables, InLibraries;
};

} // namespace

const Program *unreadableTests(const Snapshot &Current) {
  auto Found = llvm::find_if(Current.Programs, [](const Program &P) {
    return P.IsUnderTest && !P.Problem.empty();
  });
  return Found == Current.Programs.end() ? nullptr : &*Found;
}

UntestedCode findUntested(const Session &Active, const Baseline *Base,
                          llvm::function_ref<bool(StringRef)> Covers) {
  OriginalFiles Originals(Active.Current);
  FunctionsByPlace Functions =
      functionsOf(Active.Current, Base, Active.Opened.Paths, Originals, Covers);
  if (Functions.empty())
    return {};
  return UntestedFinder(Active, Originals, std::move(Functions)).run(Base);
}

std::vector<Note> addUntestedChanges(const Session &Active, Selection &Chosen) {
  const ProjectOptions &Options = Active.Opened.Options;
  if (!Active.IsSurveyed || !Options.coversAllTests() ||
      !needsRecords(Options.Way) || !Active.Base.Problem.empty() ||
      Active.Base.States.empty() || unreadableTests(Active.Current))
    return {};
  UntestedCode Found =
      findUntested(Active, &Active.Base, [](StringRef) { return true; });
  Chosen.Untested = std::move(Found.Functions);
  llvm::append_range(Chosen.Notes, Found.Notes);
  return std::move(Found.Notes);
}

} // namespace tia
