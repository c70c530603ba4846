#include "selector/graph/EntryPoints.h"
#include "selector/frameworks/Framework.h"
#include "selector/graph/SymbolNames.h"
#include "llvm/ADT/DenseSet.h"

namespace tia {

namespace {

class GraphView : public CodeView {
public:
  explicit GraphView(const ProgramGraph &Code) : Code(Code) {}

  StringRef nameIf(NodeId Id, Trait Wanted) const override {
    const Node &N = Code[Id];
    return N.Named.has(Wanted) ? N.name() : "";
  }

  Hash lastMention(NodeId Id, Trait Wanted) const override {
    Hash Key = 0;
    for (Edge Own : Code.edges(Id))
      if (Code[Own.To].Named.has(Wanted))
        Key = Code[Own.To].Key;
    return Key;
  }

  std::optional<NodeId> findBeside(NodeId Neighbour,
                                   StringRef Name) const override {
    const Node &N = Code[Neighbour];
    NodeId Id = Code.find(
        nodeKey(NodeKind::Symbol, hashOf(Name), N.IsLocal ? N.Unit->Scope : 0));
    return Id == NoIndex ? std::nullopt : std::optional(Id);
  }

  bool reaches(NodeId From, NodeId To) const override {
    auto [Known, IsNew] = Reached.try_emplace(From, Code.size());
    if (IsNew)
      Code.mark(From, Known->second);
    return Known->second[To];
  }

private:
  const ProgramGraph &Code;
  mutable std::map<NodeId, std::vector<bool>> Reached;
};

class EntryPointBuilder : SubgraphBuilder {
public:
  EntryPointBuilder(const ProgramGraph &Code, const Program &Subject,
                    const Settings &Config)
      : Code(Code), Subject(Subject), Config(Config) {}

  EntryPoints build(const Snapshot &State) && {
    EntryPoints Found{nullptr, startUp(), wholeProgram(), slot(AnySlot)};
    addEdge(Found.WholeProgram, Found.StartUp);
    addEdge(Found.StartUp, symbol("main"));
    for (int Kind = 0; Kind <= static_cast<int>(Escape::Last); ++Kind)
      Found.Escapes.push_back(escape(static_cast<Escape>(Kind)));
    addSections();
    addModuleCallbacks(State);
    addLibraryInterface();
    addSymbolMarkers();
    Found.Tests = addTests();
    Found.Content = std::move(*this).finish();
    return Found;
  }

private:
  /// The node here that stands for one of Code.
  NodeId adopt(NodeId Id) { return nodeWithKey(Code[Id].Kind, Code[Id].Key); }

  void addSections() {
    llvm::MapVector<StringRef, std::vector<NodeId>> Sections;
    for (const ProgramGraph::Piece &In : Code.Pieces)
      for (const auto &[Name, Entries] : In.Content->Sections)
        for (NodeId Entry : Entries)
          Sections[Name].push_back(In.Ids[Entry]);
    for (const auto &[Name, Entries] : Sections)
      // Coverage data and notes say nothing about what the program does.
      // protoc names a section only to keep cold data together, and Qt to
      // make the loader check its version.
      if (!startsWithAny(Name, {"__llvm_", "llvm.", ".debug", ".note"}) &&
          !llvm::is_contained({".comment", "protodesc_cold", ".qtversion"},
                              Name))
        addSection(Name, Entries);
  }

  void addModuleCallbacks(const Snapshot &State) {
    if (llvm::none_of(Code.Pieces,
                      [](auto &In) { return In.Content->LoadsModules; }))
      return;
    NodeId Callbacks = moduleCallbacks();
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

  /// A library has no `main`: whoever uses it may call anything, also through
  /// its vtables.
  void addLibraryInterface() {
    if (Subject.Binaries.front()->Kind == BinaryKind::Executable)
      return;
    NodeId Whole = wholeProgram();
    addEdge(Whole, slot(AnySlot));
    for (const Node &N : Code.Pieces.front().Content->Nodes)
      if ((N.IsDefined && !N.IsLocal) || N.Kind == NodeKind::Foreign)
        addMember(Whole, nodeWithKey(N.Kind, N.Key));
  }

  void addSymbolMarkers() {
    for (const ProgramGraph::Piece &In : Code.Pieces)
      for (const Subgraph::SymbolMarker &M : In.Content->SymbolMarkers)
        addSymbolMarker(adopt(In.Ids[M.From]), *M.Declared, *M.Unit);
  }

  std::vector<NodeId> addTests() {
    NodeId Whole = wholeProgram(), Start = startUp();
    std::vector<TestRoot> Registrations;
    for (const ProgramGraph::Piece &In : Code.Pieces)
      for (auto [Registered, Id] : In.Content->Registrations) {
        Registrations.push_back({Registered, In.Ids[Id]});
        addMember(Whole, adopt(Registrations.back().Node));
      }
    const Framework *Known = frameworkNamed(Subject.Framework);
    GraphView View(Code);
    std::unique_ptr<RootFinder> Roots =
        Known ? Known->indexRoots(Registrations, View) : nullptr;
    std::vector<NodeId> Tests;
    for (const TestCase &Test : Subject.Tests) {
      NodeId Id = Tests.emplace_back(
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
            addEdge(Id, declaredFiles(Files, Files.text(), hashOf("settings")));
    }
    return Tests;
  }

  bool isMentioned(Hash Key) const {
    return Code.find(Key) != NoIndex &&
           llvm::any_of(Code.Pieces, [&](const ProgramGraph::Piece &In) {
             return llvm::any_of(In.Content->Nodes, [&](const Node &N) {
               return N.Key == Key && N.IsMentioned;
             });
           });
  }

  void addSection(StringRef Name, ArrayRef<NodeId> Entries) {
    // The linker defines these two around a section whose name is a C name.
    bool IsRead = false;
    for (StringRef Prefix : {"__start_", "__stop_"}) {
      NodeId Bound = symbol(keep((Prefix + Name).str()));
      IsRead |= isMentioned(at(Bound).Key);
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

  void addSymbolMarker(NodeId From, const Marker &Declared,
                       const Record &Unit) {
    size_t Known = Result->Nodes.size();
    NodeId Id = node(NodeKind::Dependency, Declared.Argument);
    addEdge(From, Id);
    if (Id != Known)
      return;
    addEdge(Id, slot(AnySlot));
    for (NodeId Other = 0; Other < Code.size(); ++Other)
      if (const Node &N = Code[Other];
          (N.IsDefined || N.ForeignDefines) &&
          refersToSymbol(Declared.Argument, N.name()))
        addMember(Id, adopt(Other));
    if (!at(Id).Definitions.empty())
      return;
    addEdge(Id, wholeProgram());
    addEdge(Id, escape(Escape::Exports));
    if (Subject.IsUnderTest)
      Result->Warnings.push_back(noteAbout(NoteKind::MarkerNamesNothing,
                                           Declared, Unit, Subject.Path));
  }

  const ProgramGraph &Code;
  const Program &Subject;
  const Settings &Config;
};

} // namespace

EntryPoints entryPointsOf(const ProgramGraph &Code, const Program &Subject,
                          const Snapshot &State, const Settings &Config) {
  return EntryPointBuilder(Code, Subject, Config).build(State);
}

} // namespace tia
