#include "selector/graph/Initializers.h"
#include "selector/graph/Registries.h"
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
  EffectSearch(const ProgramGraph &Code, ArrayRef<Registry> Registries)
      : Code(Code), Registries(Registries) {}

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
    for (const Registry &Own : Registries)
      if (Own.Functions.contains(Id))
        return use(Own);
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
    bool IsData =
        N.defines(SymbolKind::Variable) || N.defines(SymbolKind::Constant);
    for (Edge Own : Code.edges(Id)) {
      // A descriptor table points to those of protobuf's own types.
      const auto *Owner = llvm::find_if(Registries, [&](const Registry &Each) {
        return IsData && !Own.IsAddress && Each.defines(Code, Own.To);
      });
      if (Owner != Registries.end())
        use(*Owner);
      else
        (Own.IsAddress ? Addresses : Work).push_back(Own.To);
    }
  }

  void use(const Registry &Own) {
    if (!llvm::is_contained(Variables, Own.Id))
      Variables.push_back(Own.Id);
  }

  const ProgramGraph &Code;
  ArrayRef<Registry> Registries;
  llvm::DenseSet<NodeId> Seen;
  /// Functions whose address is only taken wait until a pointer is called.
  llvm::SmallVector<NodeId> Work, Addresses;
  bool IsConfined = true;
};

/// Whether this part of start-up may look into the registry. The initialisers
/// of the system's libraries do not ask for the project's data.
bool usesRegistry(const ProgramGraph &Code, NodeId Id, const Registry &Own) {
  return Own.IsUser[Id] && !(Code[Id].Kind == NodeKind::Foreign &&
                             Code[Id].Text.starts_with("/"));
}

/// Steps are in the order in which they run.
void confineInitializers(const ProgramGraph &Code,
                         ArrayRef<Registry> Registries,
                         llvm::MutableArrayRef<StartUpStep> Steps) {
  // Steps that share a variable, however indirectly, stand or fall together.
  llvm::IntEqClasses Groups(Steps.size());
  llvm::DenseMap<NodeId, unsigned> FirstSteps;
  std::vector<unsigned> PointerCallers;
  for (auto [Index, Step] : llvm::enumerate(Steps)) {
    EffectSearch Effects(Code, Registries);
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
    for (const Registry &Own : Registries)
      if (Next != Own.Id && usesRegistry(Code, Next, Own) && !Seen[Own.Id])
        Common.push_back(Own.Id);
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
  std::vector<Registry> Registries = registriesOf(Code);
  confineInitializers(Code, Registries, Steps);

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
  for (const Registry &Own : Registries) {
    bool IsForAll =
        View == StartUpView::Whole || Own.IsUser[Code.StartUp] ||
        llvm::any_of(Steps, [&](const StartUpStep &Step) {
          return !Step.IsConfined && usesRegistry(Code, Step.Id, Own);
        });
    Out.addEdge(IsForAll ? Start : Whole, Adopt(Own.Id));
    for (NodeId Test : Code.Tests)
      if (Own.IsUser[Test] && !IsForAll)
        Out.addEdge(Adopt(Test), Adopt(Own.Id));
  }
  return std::move(Out).finish();
}

} // namespace tia
