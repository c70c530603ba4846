#include "selector/graph/Initializers.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/IntEqClasses.h"

namespace tia {

namespace {

struct StartUpStep {
  NodeId Id = 0;
  Hash Detail = 0;
  /// At first, whether it is to be examined.
  bool IsConfined = false;
  /// If it is confined, all that it may read or write.
  std::vector<NodeId> Variables;
  /// Covers the confined steps before it that share variables with it.
  Hash Order = 0;
};

/// Follows calls from one initialiser.
class EffectSearch {
public:
  explicit EffectSearch(const ProgramGraph &Code) : Code(Code) {}

  /// Whether Variables are all that it affects.
  bool run(NodeId Initializer) {
    Seen.insert(Initializer);
    follow(Initializer, Code[Initializer]);
    // The runtimes allocate without showing it, and a project may replace that.
    for (StringRef Name : {"_Znwm", "_ZdlPv", "malloc", "free"})
      if (NodeId Id = Code.find(nodeKey(NodeKind::Symbol, hashOf(Name)));
          Id != NoIndex)
        Work.push_back(Id);
    while (IsConfined &&
           (!Work.empty() || (CallsPointer && !Addresses.empty()))) {
      NodeId Id = (Work.empty() ? Addresses : Work).pop_back_val();
      if (Seen.insert(Id).second)
        visit(Id);
    }
    return IsConfined;
  }

  std::vector<NodeId> Variables;
  bool CallsPointer = false;

private:
  void visit(NodeId Id) {
    const Node &N = Code[Id];
    // A foreign object is judged by the name that leads to it.
    if (N.Kind == NodeKind::Slot || N.Kind == NodeKind::Foreign)
      return;
    bool IsKnown = N.IsDefined && (!N.ForeignDefines || !N.Copies.empty());
    IsConfined &= IsKnown || N.Kind == NodeKind::VtableEntry ||
                  N.Named.has(Trait::Harmless);
    if (N.defines(SymbolKind::Variable))
      Variables.push_back(Id);
    follow(Id, N);
  }

  void follow(NodeId Id, const Node &N) {
    IsConfined &=
        N.Does != SideEffects::Opaque && !N.Unhashable &&
        (N.IsDefined || !N.ForeignDefines || N.Named.has(Trait::Harmless));
    CallsPointer |= N.Does == SideEffects::CallsPointer;
    for (Edge Own : Code.edges(Id))
      (Own.IsAddress ? Addresses : Work).push_back(Own.To);
  }

  const ProgramGraph &Code;
  llvm::DenseSet<NodeId> Seen;
  /// Functions whose address is only taken wait until a pointer is called.
  llvm::SmallVector<NodeId> Work, Addresses;
  bool IsConfined = true;
};

/// Steps are in the order in which they run.
void confineInitializers(const ProgramGraph &Code,
                         llvm::MutableArrayRef<StartUpStep> Steps) {
  // Steps that share a variable, however indirectly, stand or fall together.
  llvm::IntEqClasses Groups(Steps.size());
  llvm::DenseMap<NodeId, unsigned> FirstSteps;
  std::vector<unsigned> PointerCallers;
  for (auto [Index, Step] : llvm::enumerate(Steps)) {
    EffectSearch Effects(Code);
    if (!(Step.IsConfined = Step.IsConfined && Effects.run(Step.Id)))
      continue;
    if (Effects.CallsPointer)
      PointerCallers.push_back(Index);
    Step.Variables = std::move(Effects.Variables);
    for (NodeId Variable : Step.Variables)
      Groups.join(Index, FirstSteps.try_emplace(Variable, Index).first->second);
  }
  if (FirstSteps.empty())
    return;
  Groups.compress();
  std::vector<std::vector<StartUpStep *>> Members(Groups.getNumClasses());
  for (auto [Index, Step] : llvm::enumerate(Steps))
    Members[Groups[Index]].push_back(&Step);

  std::vector<NodeId> Common = {Code.StartUp};
  for (const StartUpStep &Step : Steps)
    if (!Step.IsConfined)
      Common.push_back(Step.Id);
  auto Release = [&](unsigned Index) {
    for (StartUpStep *Step : std::exchange(Members[Groups[Index]], {})) {
      Step->IsConfined = false;
      Step->Variables.clear();
      Common.push_back(Step->Id);
    }
  };
  // The pointer may be a callback that another step stored.
  for (unsigned Index : PointerCallers)
    if (Members[Groups[Index]].size() > 1)
      Release(Index);
  // What start-up reads concerns every test, and in its place in the order.
  std::vector<bool> Seen(Code.size());
  while (!Common.empty()) {
    NodeId Next = Common.back();
    Common.pop_back();
    for (NodeId Id : Code.mark(Next, Seen))
      if (auto First = FirstSteps.find(Id); First != FirstSteps.end())
        Release(First->second);
  }

  for (const std::vector<StartUpStep *> &Group : Members)
    for (Hash Order = 0; StartUpStep * Step : Group)
      Step->Order = Order =
          combine(Order, combine(Code[Step->Id].Key, Step->Detail));
}

} // namespace

std::shared_ptr<const Subgraph> initializersOf(const ProgramGraph &Code,
                                               StartUpView View) {
  std::vector<StartUpStep> Steps;
  llvm::DenseSet<NodeId> Shared;
  for (const ProgramGraph::Piece &In : Code.Pieces)
    for (const Subgraph::StartUpItem &Item : In.Content->StartUp)
      if (NodeId Id = In.Ids[Item.Id];
          !Item.IsShared || Shared.insert(Id).second)
        Steps.push_back({Id, Item.Detail,
                         Item.CanBeConfined && View == StartUpView::Confined});
  confineInitializers(Code, Steps);

  SubgraphBuilder Out;
  auto Adopt = [&](NodeId Id) {
    return Out.nodeWithKey(Code[Id].Kind, Code[Id].Key);
  };
  NodeId Start = Out.startUp(), Whole = Out.wholeProgram();
  for (const StartUpStep &Step : Steps) {
    NodeId Id = Adopt(Step.Id);
    Out.addMember(Step.IsConfined ? Whole : Start, Id, Step.Detail);
    for (NodeId Variable : Step.Variables)
      Out.addMember(Adopt(Variable), Id, Step.Order);
  }
  return std::move(Out).finish();
}

} // namespace tia
