// The part of Comparison that gets from a program's causes to its tests.
#include "selector/graph/SymbolNames.h"
#include "selector/select/Comparison.h"
#include "selector/select/Wording.h"

namespace tia {

/// Adds to Why what the chain itself has widened.
static Cause alongChain(Cause Why, ArrayRef<NodeId> Chain, const Graph &Code,
                        const TestCase &Test, const SelectOptions &Options) {
  if (!Why.Remedy.empty() || Test.IsWholeEntry)
    return Why;
  for (NodeId Id : Chain.drop_back()) {
    NodeKind Kind = Code.firstPart(Id).Kind;
    if (Id == Code.StartUp)
      return {
          Why.Text + ", and start-up reaches it",
          "Start-up is part of every test; `tia why TEST` shows the chain."};
    if (Id == Code.WholeProgram)
      return {Why.Text + ", and tia cannot tell which code the test runs",
              "Compile the test with the plugin, and register it with one of "
              "the framework's macros."};
    if (Kind == NodeKind::Foreign)
      return {Why.Text + ", and " + Options.Display(Code[Id].Text) +
                  " may call it",
              "If that is C or C++ of yours, compile it with the plugin."};
    if (Kind == NodeKind::Escape)
      return {
          Why.Text + ", and can be found at run time",
          "For dlsym, name the symbol with TIA_DEPENDS_ON beside the call."};
  }
  return Why;
}

void Comparison::explain(const Graph &Code, ArrayRef<NodeId> Chain,
                         Decision &Test) const {
  Test.Chain.clear();
  if (Options.Explain(*Test.Test))
    for (NodeId Link : Chain.drop_front())
      if (Code.firstPart(Link).Kind != NodeKind::Gate)
        Test.Chain.push_back(stepFor(Code[Link], Options));
}

void Comparison::followChains(const Analysis &Of, const Walk &Reach,
                              ArrayRef<NodeId> Changes,
                              ArrayRef<size_t> Positions,
                              llvm::MutableArrayRef<Decision> Tests,
                              Verdicts &Pending) {
  const Graph &Code = Of.Code;
  auto Accept = [&](size_t Position, ArrayRef<NodeId> Chain) {
    Decision &Test = Tests[Position];
    Pending[Position] =
        alongChain(Of.All.at(Chain.back()), Chain, Code, *Test.Test, Options);
    explain(Code, Chain, Test);
  };
  // Their shortest chain leads through a vtable.
  std::vector<size_t> Doubtful;
  std::vector<NodeId> Roots;
  for (size_t Position : Positions) {
    NodeId Id = Code.Tests[Position];
    if (!Reach.reaches(Id) && !Reach.isShielded(Id))
      continue;
    std::vector<NodeId> Chain = Reach.chain(Id);
    if (Reach.isShielded(Id)) {
      NodeId Root = *std::ranges::find_first_of(Chain, Code.CompositionRoots);
      std::string Name = readableName(Code[Root].name());
      Tests[Position].Reason = Of.All.at(Chain.back()).Text +
                               ", but behind the composition root " + Name;
      Found.addNote("skipped for reaching a change only through the "
                    "composition root " +
                        Name + ". This can hide a failure.",
                    1);
      explain(Code, Chain, Tests[Position]);
    } else if (llvm::any_of(Chain, [&](NodeId N) {
                 return Code.firstPart(N).Kind == NodeKind::Gate;
               })) {
      Doubtful.push_back(Position);
      Roots.push_back(Id);
    } else {
      Accept(Position, Chain);
    }
  }
  if (Doubtful.empty())
    return;

  Spread Forward(Code, Changes);
  for (size_t Done = 0; Done < Roots.size(); Done += Spread::Width) {
    Forward.runFrom(Spread::batch(Roots, Done));
    Spread::Mask Affected = 0;
    for (NodeId Change : Changes)
      Affected |= Forward.at(Change);
    for (auto [Bit, Position] :
         llvm::enumerate(Spread::batch(Doubtful, Done))) {
      Spread::Mask Own = Spread::bit(Bit);
      std::vector<NodeId> Chain = Reach.chain(Code.Tests[Position]);
      if (!(Affected & Own)) {
        Tests[Position].Reason =
            Of.All.at(Chain.back()).Text +
            ", but behind a virtual method that this test never calls";
        explain(Code, Chain, Tests[Position]);
        continue;
      }
      if (llvm::any_of(Chain,
                       [&](NodeId Id) { return !(Forward.through(Id) & Own); }))
        Chain = Forward.chain(Chain.front(), Own, [&](NodeId Id) {
          return llvm::binary_search(Changes, Id);
        });
      Accept(Position, Chain);
    }
  }
}

void Comparison::decideByWalk(const Program &Old, const Program &Subject,
                              llvm::MutableArrayRef<Decision> Tests) {
  for (Decision &Test : Tests)
    if (!Test.IsSelected)
      Test.Reason = "it reaches nothing that changed";
  bool HasTraces = usesTraces() && Options.Traces->covers(Subject);
  if (!HasTraces && isUntouched(Old, Subject) && !mayUseChangedThings(Subject))
    return;

  std::unique_ptr<Analysis> Of;
  auto Analyse = [&](StartUpView View) {
    Of = analyse(Old, Subject, View);
    if (View == StartUpView::Whole && needsRecords(Options.Way))
      Changed.get(&Subject, [&] { return reachesChange(*Of); });
    addEscapeCauses(Subject, Of->Code, Of->All);
    if (Of->All.size() > Of->Changes.size())
      walkBack(*Of);
  };
  StartUpView View = HasTraces ? finestView(Subject) : StartUpView::Whole;
  Analyse(View);
  if (View != finestView(Subject) && Of->Reach->reaches(Of->Code.StartUp))
    Analyse(finestView(Subject));
  const Graph &Code = Of->Code;
  for (const Graph::Level &In : Code.levels())
    for (const std::string &Warning : In.Content->Warnings)
      Found.addNote(Warning);

  std::vector<size_t> Ordinary, Declaring;
  for (auto [Position, Test] : llvm::enumerate(Tests))
    if (!Test.IsSelected)
      (declaresNothing(*Test.Test) ||
               llvm::any_of(declaredFor(*Test.Test), Maker.Around.NamesBinary)
           ? Declaring
           : Ordinary)
          .push_back(Position);
  Verdicts Pending(Tests.size());
  followChains(*Of, *Of->Reach, Of->Changes, Ordinary, Tests, Pending);
  if (!Declaring.empty()) {
    // Their `depends:` says which binaries they use.
    std::vector<NodeId> Changes = Of->Changes;
    llvm::erase(Changes, Code.escape(Escape::Programs));
    llvm::erase(Changes, Code.escape(Escape::Modules));
    followChains(*Of, Walk(Code, Changes), Changes, Declaring, Tests, Pending);
  }
  applyTraces(Old, Subject, Of.get(), Tests, Pending);
  selectAll(Tests, Pending);
  if (Options.Way == Strategy::Convention || Options.Way == Strategy::Hybrid)
    decideByName(Subject, Code, Tests);
}

} // namespace tia
