#include "selector/select/Explanation.h"
#include "selector/graph/ShortestChains.h"

namespace tia {

/// Nothing for a node that means little to people, such as a test's own node or
/// one more instance of a standard template.
static std::optional<CodeKind> codeKindOf(const Node &N, Edit What) {
  if (N.Kind == NodeKind::Foreign)
    return CodeKind::Foreign;
  if (N.Kind == NodeKind::Link)
    return CodeKind::Link;
  if (!N.IsDefined || (What != Edit::Changed && N.file().empty()))
    return std::nullopt;
  if (N.Defines == SymbolKind::Variable || N.Defines == SymbolKind::Constant)
    return CodeKind::Variable;
  return N.Defines == SymbolKind::Assembly ? CodeKind::Assembly
                                           : CodeKind::Function;
}

void listChanges(const ProgramPair &Pair, const GraphDiff &Diff,
                 Selection &Result) {
  auto List = [&](const Node &N, Edit What) {
    if (std::optional<CodeKind> Kind = codeKindOf(N, What))
      Result.Symbols.push_back({N.file().str(),
                                N.IsDefined ? N.definition().Line : 0,
                                subjectOf(N), *Kind, What});
  };
  for (auto [Id, What] : Diff.Nodes)
    if (const Node &N = (*Pair.Code)[Id]; N.IsIgnored)
      Result.Notes.push_back({NoteKind::IgnoredSymbol, subjectOf(N)});
    else if (What == Difference::Added || What == Difference::AddedCopy)
      List(N, Edit::Added);
    else if ((N.Kind == NodeKind::Link || !Diff.Relinked.contains(Id)) &&
             (What != Difference::Recompiled || !N.file().empty()))
      List(N, Edit::Changed);
  for (NodeId Id : Diff.Removed)
    List((*Pair.BaseCode)[Id], Edit::Removed);
  for (auto [Was, Is] : Diff.Recompiled)
    Result.Notes.push_back({.Kind = NoteKind::OptionsChanged,
                            .Base = Was->Options,
                            .Current = Is->Options});
}

ChangedNodes allChangedNodes(const ProgramGraph &Code, const GraphDiff &Diff,
                             ChangedNodes Suspects) {
  for (auto [Id, What] : Diff.Nodes)
    if (What != Difference::AddedCopy && !Code[Id].IsIgnored)
      Suspects[Id] = Diff.Relinked.contains(Id) ? Diff.Relinked.at(Id)
                                                : reasonFor(Code[Id], What);
  return Suspects;
}

std::vector<Step> stepsOf(const ProgramGraph &Code, ArrayRef<NodeId> Chain) {
  std::vector<Step> Steps;
  for (NodeId Id : Chain.drop_front())
    if (Code[Id].Kind != NodeKind::VtableEntry)
      Steps.push_back(stepFor(Code[Id]));
  return Steps;
}

namespace {

class Explainer {
public:
  Explainer(Changes &Delta, const ProgramPair &Pair,
            const ChangedNodes &Changed)
      : Delta(Delta), Pair(Pair), Code(*Pair.Code), Changed(Changed),
        Forward(Code) {}

  /// Gives the selected tests that lead to no changed node.
  std::vector<MatchedTest> followChains(ArrayRef<MatchedTest> Tests) {
    AdjacencyLists Reversed = reverseEdgesOf(Code);
    std::vector<NodeId> Goals, BehindRoots;
    TestWalk Walker(Code);
    for (NodeId Id : llvm::make_first_range(Changed)) {
      Goals.push_back(Id);
      if (!Walker.isBeforeRoots(Id))
        BehindRoots.push_back(Id);
    }
    ShortestChains Narrow(Code, Reversed, Goals, Code.CompositionRoots);
    std::optional<ShortestChains> Wide, Full;
    if (!Code.CompositionRoots.empty()) {
      Wide.emplace(Code, Reversed, BehindRoots);
      Full.emplace(Code, Reversed, Goals);
    }

    std::vector<MatchedTest> Unexplained;
    std::vector<std::pair<MatchedTest, std::vector<NodeId>>> Doubtful;
    for (const MatchedTest &Test : Tests) {
      NodeId Root = Code.Tests[Test.Current];
      std::vector<NodeId> Chain = Narrow.from(Root);
      if (Chain.empty() && Wide)
        Chain = Wide->from(Root);
      bool IsVirtual = llvm::any_of(Chain, [&](NodeId Id) {
        return Code[Id].Kind == NodeKind::VtableEntry;
      });
      if (!Test.Own->IsSelected && IsVirtual)
        exempt(*Test.Own, Chain, Exemption::UncalledVirtual);
      else if (!Test.Own->IsSelected && Chain.empty() && Full)
        exempt(*Test.Own, Full->from(Root), Exemption::CompositionRoot);
      else if (Test.Own->IsSelected && Chain.empty())
        Unexplained.push_back(Test);
      else if (IsVirtual)
        Doubtful.emplace_back(Test, std::move(Chain));
      else if (Test.Own->IsSelected)
        accept(*Test.Own, Chain, Changed.at(Chain.back()));
    }

    // Their shortest chain leads through a method that they may never call.
    for (size_t Done = 0; Done < Doubtful.size(); Done += Walk::Width) {
      auto Batch = Walk::batch(Doubtful, Done);
      Forward.runFrom(llvm::to_vector(llvm::map_range(
          Batch, [](const auto &Item) { return Item.second.front(); })));
      for (auto [Bit, Item] : llvm::enumerate(Batch)) {
        Walk::Mask Own = Walk::bit(Bit);
        std::vector<NodeId> Chain = Item.second;
        if (llvm::any_of(
                Chain, [&](NodeId Id) { return !(Forward.through(Id) & Own); }))
          Chain = Forward.chain(Chain.front(), Own, [&](NodeId Id) {
            return Changed.contains(Id);
          });
        if (Chain.empty())
          Unexplained.push_back(Item.first);
        else
          accept(*Item.first.Own, Chain, Changed.at(Chain.back()));
      }
    }
    return Unexplained;
  }

  /// Leaves can come and go although no node differs, as when a program starts
  /// to link a runtime library. Tests fit into one walk.
  void compareLeaves(ArrayRef<MatchedTest> Tests) {
    std::vector<size_t> InBase, InCurrent;
    std::vector<NodeId> Roots;
    for (const MatchedTest &Test : Tests) {
      InBase.push_back(Test.Base);
      InCurrent.push_back(Test.Current);
      Roots.push_back(Code.Tests[Test.Current]);
    }
    std::vector<Leaf> Was =
        Delta.InBase.leavesOf(Pair.Base, &*Pair.BaseCode, InBase);
    std::vector<Leaf> Is =
        Delta.InCurrent.leavesOf(Pair.Current, &Code, InCurrent);
    putLibraryNamesLast(Was, *Pair.BaseCode);
    putLibraryNamesLast(Is, Code);
    Forward.runFrom(Roots);
    Walk::Mask Open = Walk::allIf(true) >> (Walk::Width - Tests.size());
    auto Blame = [&](const std::vector<Leaf> &Own,
                     const std::vector<Leaf> &Other, auto Explain) {
      std::map<Digest, Walk::Mask> Shared;
      for (const Leaf &Each : Other)
        Shared[Each.Value] |= Each.IsHashable ? Each.Tests : 0;
      for (const Leaf &Each : Own) {
        Walk::Mask Only = Open & Each.Tests & ~Shared[Each.Value];
        Open &= ~Only;
        Walk::forEachBit(Only, [&](size_t Bit) { Explain(Each, Bit); });
      }
    };
    Blame(Is, Was, [&](const Leaf &Added, size_t Bit) {
      Reason Why = reasonForLeaf(Added, Code, Cause::NodeNowReached);
      std::vector<NodeId> Chain;
      if (Added.Id != NoIndex && Delta.Options.Explain(*Tests[Bit].Own->Test))
        Chain = Forward.chain(Roots[Bit], Walk::bit(Bit),
                              [&](NodeId Id) { return Id == Added.Id; });
      Tests[Bit].Own->Why = Why;
      if (!Chain.empty())
        Tests[Bit].Own->Chain = stepsOf(Code, Chain);
    });
    Blame(Was, Is, [&](const Leaf &Gone, size_t Bit) {
      Tests[Bit].Own->Why =
          reasonForLeaf(Gone, *Pair.BaseCode, Cause::NodeNoLongerReached);
    });
    // The same file is declared more or less often.
    Walk::forEachBit(Open, [&](size_t Bit) {
      Tests[Bit].Own->Why = {.Kind = Cause::NodeChanged,
                             .Node = NodeKind::Test};
    });
  }

private:
  /// A library that comes or goes brings many names, and explains them all.
  static void putLibraryNamesLast(std::vector<Leaf> &Leaves,
                                  const ProgramGraph &In) {
    auto IsLibraryName = [&](const Leaf &Own) {
      return Own.Kind == LeafKind::Code && In[Own.Id].ForeignDefines;
    };
    std::vector<Leaf> Last;
    llvm::copy_if(Leaves, std::back_inserter(Last), IsLibraryName);
    llvm::erase_if(Leaves, IsLibraryName);
    llvm::append_range(Leaves, Last);
  }

  static Reason reasonForLeaf(const Leaf &Own, const ProgramGraph &In,
                              Cause Kind) {
    if (Own.Kind == LeafKind::Code)
      return reasonFor(In[Own.Id], Kind);
    if (Own.Kind == LeafKind::AssertionLines)
      return reasonFor(In[Own.Id], Cause::AssertionMoved);
    if (Own.Kind == LeafKind::InlineOptions)
      return {Cause::InlineOptions};
    return {
        .Kind = Kind, .Subject = Own.Name.str(), .Node = NodeKind::Dependency};
  }

  void keepChain(Decision &Test, ArrayRef<NodeId> Chain) const {
    if (Delta.Options.Explain(*Test.Test))
      Test.Chain = stepsOf(Code, Chain);
  }

  void exempt(Decision &Test, ArrayRef<NodeId> Chain, Exemption Why) const {
    if (Chain.empty())
      return;
    Test.Why = Changed.at(Chain.back());
    Test.Why.Unless = Why;
    if (Why == Exemption::CompositionRoot)
      Test.Why.Via = subjectOf(
          Code[*std::ranges::find_first_of(Chain, Code.CompositionRoots)]);
    keepChain(Test, Chain);
  }

  void accept(Decision &Test, ArrayRef<NodeId> Chain, const Reason &Why) const {
    Test.Why = Why;
    keepChain(Test, Chain);
    if (Test.Test->IsWholeEntry || Why.isAboutLinking())
      return;
    for (NodeId Id : Chain.drop_back()) {
      NodeKind Kind = Code[Id].Kind;
      Test.Why.Through = Kind == NodeKind::StartUp        ? Route::StartUp
                         : Kind == NodeKind::WholeProgram ? Route::WholeProgram
                         : Kind == NodeKind::Foreign      ? Route::Foreign
                         : Kind == NodeKind::Escape       ? Route::RunTimeLookup
                         : Kind == NodeKind::Registry     ? Route::Registry
                                                          : Route::Direct;
      if (Kind == NodeKind::Foreign || Kind == NodeKind::Registry)
        Test.Why.Via = subjectOf(Code[Id]);
      if (Test.Why.Through != Route::Direct)
        return;
    }
  }

  Changes &Delta;
  const ProgramPair &Pair;
  const ProgramGraph &Code;
  const ChangedNodes &Changed;
  Walk Forward;
};

} // namespace

void explainTests(Changes &Delta, const ProgramPair &Pair,
                  const ChangedNodes &Changed, ArrayRef<MatchedTest> Tests) {
  Explainer Reasons(Delta, Pair, Changed);
  std::vector<MatchedTest> Unexplained = Reasons.followChains(Tests);
  for (size_t Done = 0; Done < Unexplained.size(); Done += Walk::Width)
    Reasons.compareLeaves(Walk::batch(Unexplained, Done));
}

} // namespace tia
