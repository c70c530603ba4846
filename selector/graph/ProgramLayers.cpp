#include "selector/frameworks/Framework.h"
#include "selector/graph/Graphs.h"
#include "selector/graph/Initializers.h"
#include "selector/graph/SymbolNames.h"
#include "llvm/ADT/DenseSet.h"

namespace tia {

namespace {

class GraphView : public CodeView {
public:
  explicit GraphView(const Graph &Code) : Code(Code) {}

  StringRef nameIf(NodeId Id, Trait Wanted) const override {
    Node N = Code[Id];
    return N.Named.has(Wanted) ? N.name() : "";
  }

  Hash lastMention(NodeId Id, Trait Wanted) const override {
    Hash Key = 0;
    Code.forEachMention(Id, [&](const Part &P) {
      if (P.Named.has(Wanted))
        Key = P.Key;
    });
    return Key;
  }

  std::optional<NodeId> findBeside(NodeId Neighbour,
                                   StringRef Name) const override {
    Node N = Code[Neighbour];
    NodeId Id = Code.find(
        nodeKey(NodeKind::Symbol, hashOf(Name), N.IsLocal ? N.Scope : 0));
    return Id == NoIndex ? std::nullopt : std::optional(Id);
  }

  bool reaches(NodeId From, NodeId To) const override {
    auto [Known, IsNew] = Reached.try_emplace(From, Code.size());
    if (IsNew)
      Code.extend(From, Known->second);
    return Known->second[To];
  }

private:
  const Graph &Code;
  mutable std::map<NodeId, std::vector<bool>> Reached;
};

/// For a layer whose parts mostly belong to nodes that the graph already has.
class UpperLayerBuilder : public LayerBuilder {
public:
  explicit UpperLayerBuilder(const Graph &Code) : Code(Code) {}

  PartId adopt(NodeId Id) {
    const Part &First = Code.firstPart(Id);
    return part(First.Kind, First.Key);
  }

protected:
  const Graph &Code;
};

/// All that leads into the program's code, apart from initialisers.
class RootsBuilder : public UpperLayerBuilder {
public:
  RootsBuilder(const Graph &Code, const Program &Subject,
               const Settings &Config)
      : UpperLayerBuilder(Code), Subject(Subject), Config(Config) {
    // A test has a part of its own, and most often one root.
    reserve(2 * Subject.Tests.size() + 32);
  }

  void addSections() {
    llvm::MapVector<StringRef, std::vector<NodeId>> Sections;
    for (const Graph::Level &In : Code.levels())
      for (const auto &[Name, Entries] : In.Content->Sections)
        for (PartId Entry : Entries)
          Sections[Name].push_back(Code.idOf(In, Entry));
    for (const auto &[Name, Entries] : Sections)
      // Coverage data and notes say nothing about what the program does.
      if (!startsWithAny(Name, {"__llvm_", "llvm.", ".debug", ".note"}) &&
          Name != ".comment")
        addSection(Name, Entries);
  }

  void addModuleCallbacks(const Snapshot &State) {
    if (llvm::none_of(Code.levels(),
                      [](auto &In) { return In.Content->LoadsModules; }))
      return;
    PartId Callbacks = moduleCallbacks();
    addEdge(Callbacks, slot(AnySlot));
    auto AddImport = [&](Hash Name) {
      if (NodeId Id = Code.find(nodeKey(NodeKind::Symbol, Name)); Id != NoIndex)
        addEdge(Callbacks, adopt(Id));
    };
    llvm::DenseSet<const Binary *> Seen;
    // The host's definition wins over the module's own.
    for (const Program &Other : State.Programs)
      for (bool IsModule = isModuleOf(Subject, Other);
           const auto &B : Other.Binaries) {
        if (!IsModule || !Seen.insert(B.get()).second)
          continue;
        for (const auto &Unit : B->Units)
          for (Outline Shape = Unit->Symbols.outline();
               const SymbolOutline &S : Shape.Symbols)
            AddImport(S.Name);
        for (const ForeignObject &Object : B->Foreign)
          for (const std::string &Name :
               llvm::concat<const std::string>(Object.Imports, Object.Defines))
            AddImport(hashOf(Name));
      }
  }

  /// A library has no `main`: whoever uses it may call anything.
  void addLibraryInterface() {
    if (Subject.Binaries.front()->Kind == BinaryKind::Executable)
      return;
    PartId Whole = wholeProgram();
    for (const Part &P : Code.levels().front().Content->Parts)
      if ((P.IsDefined && !P.IsLocal) || P.Kind == NodeKind::Foreign)
        addMember(Whole, part(P.Kind, P.Key));
  }

  void addSymbolMarkers() {
    for (const Graph::Level &In : Code.levels())
      for (const Layer::SymbolMarker &M : In.Content->SymbolMarkers)
        addSymbolMarker(adopt(Code.idOf(In, M.From)), *M.Declared, *M.Unit);
  }

  std::vector<PartId> addTests() {
    PartId Whole = wholeProgram(), Start = startUp();
    std::vector<TestRoot> Registrations;
    for (const Graph::Level &In : Code.levels())
      for (auto [Registered, Id] : In.Content->Registrations) {
        Registrations.push_back({Registered, Code.idOf(In, Id)});
        addMember(Whole, adopt(Registrations.back().Node));
      }
    const Framework *Known = frameworkNamed(Subject.Framework);
    GraphView View(Code);
    std::unique_ptr<RootFinder> Roots =
        Known ? Known->indexRoots(Registrations, View) : nullptr;
    std::vector<PartId> Tests;
    for (const TestCase &Test : Subject.Tests) {
      PartId Id = Tests.emplace_back(
          node(NodeKind::Test, Test.Name, Test.IsWholeEntry));
      TestRoots Own =
          Roots && !Test.IsWholeEntry ? Roots->find(Test.Name) : TestRoots();
      define(Id, Own.Context);
      for (NodeId Root : Own.Nodes)
        addMember(Id, adopt(Root));
      addMember(Id, Own.Nodes.empty() ? Whole : Start);
      for (const Dependency &Declared : Config.Depends)
        if (anyMatches(Declared.Tests, Test.Name))
          for (const Pattern &Files : Declared.Files)
            addEdge(Id,
                    fileDeclaration(Files, Files.text(), hashOf("settings")));
    }
    return Tests;
  }

private:
  void addSection(StringRef Name, ArrayRef<NodeId> Entries) {
    // The linker defines these two around a section whose name is a C name.
    bool IsRead = false;
    for (StringRef Edge : {"__start_", "__stop_"}) {
      PartId Bound = symbol(keep((Edge + Name).str()));
      NodeId Known = Code.find(at(Bound).Key);
      IsRead |= Known != NoIndex && Code[Known].IsMentioned;
      for (NodeId Entry : Entries)
        addMember(Bound, adopt(Entry));
    }
    // Otherwise the loader reads it, as `.init_array`, or a linker script
    // gives it bounds. A function is only ever placed there.
    for (NodeId Entry : Entries) {
      bool IsPlaced = Code[Entry].defines(SymbolKind::Function) &&
                      Name != ".init" && Name != ".fini";
      if (!IsRead && !IsPlaced)
        addMember(startUp(), adopt(Entry));
    }
  }

  void addSymbolMarker(PartId From, const Marker &Declared,
                       const Record &Unit) {
    size_t Known = Parts.size();
    PartId Id = node(NodeKind::Declaration, Declared.Argument);
    addEdge(From, Id);
    if (Id != Known)
      return;
    addEdge(Id, slot(AnySlot));
    Code.forEachNode([&](NodeId Other) {
      if (Node N = Code[Other]; (N.IsDefined || N.ForeignDefines) &&
                                refersToSymbol(Declared.Argument, N.name()))
        addMember(Id, adopt(Other));
    });
    if (at(Id).Definitions)
      return;
    addEdge(Id, wholeProgram());
    addEdge(Id, escape(Escape::Exports));
    if (Subject.IsUnderTest)
      Result.Warnings.push_back(
          placeOf(Declared, Unit) + ": TIA_DEPENDS_ON(" + Declared.Argument +
          ") names nothing in " + Subject.Path +
          ", so it stands for the whole program. Check the spelling.");
  }

  const Program &Subject;
  const Settings &Config;
};

Layer initializerLayer(const Graph &Code, StartUpView View) {
  std::vector<StartUpStep> Steps;
  llvm::DenseSet<NodeId> Shared;
  for (const Graph::Level &In : Code.levels())
    for (const Layer::StartUpItem &Item : In.Content->StartUp)
      if (NodeId Id = Code.idOf(In, Item.Id);
          !Item.IsShared || Shared.insert(Id).second)
        Steps.push_back({Id, Item.Detail,
                         Item.CanBeConfined && View == StartUpView::Confined});
  confineInitializers(Code, Steps);

  UpperLayerBuilder Out(Code);
  PartId Start = Out.startUp(), Whole = Out.wholeProgram();
  for (const StartUpStep &Step : Steps) {
    PartId Id = Out.adopt(Step.Id);
    Out.addMember(Step.IsConfined ? Whole : Start, Id, Step.Detail);
    for (NodeId Variable : Step.Variables)
      Out.addMember(Out.adopt(Variable), Id, Step.Order);
  }
  return std::move(Out).finish();
}

} // namespace

void addProgramLayers(Graph &Code, const Program &Subject,
                      const Snapshot &State, const Settings &Config,
                      StartUpView View) {
  RootsBuilder Roots(Code, Subject, Config);
  PartId Start = Roots.startUp(), Whole = Roots.wholeProgram();
  Roots.addEdge(Whole, Start);
  Roots.addEdge(Start, Roots.symbol("main"));
  // Whoever uses a library may call through its vtables.
  if (Subject.Binaries.front()->Kind != BinaryKind::Executable)
    Roots.addEdge(Whole, Roots.slot(AnySlot));
  std::vector<PartId> Escapes;
  for (int Kind = 0; Kind <= static_cast<int>(Escape::Last); ++Kind)
    Escapes.push_back(Roots.escape(static_cast<Escape>(Kind)));
  Roots.addSections();
  Roots.addModuleCallbacks(State);
  Roots.addLibraryInterface();
  Roots.addSymbolMarkers();
  std::vector<PartId> Tests = Roots.addTests();

  Code.add(std::move(Roots).finish());
  auto IdOf = [&](PartId Id) { return Code.idOf(Code.levels().back(), Id); };
  Code.StartUp = IdOf(Start);
  Code.WholeProgram = IdOf(Whole);
  llvm::append_range(Code.Escapes, llvm::map_range(Escapes, IdOf));
  llvm::append_range(Code.Tests, llvm::map_range(Tests, IdOf));
  Code.add(initializerLayer(Code, View));
}

} // namespace tia
