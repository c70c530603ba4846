#include "selector/graph/EntryPoints.h"
#include "selector/graph/CaseTables.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/ShortestChains.h"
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

  std::optional<NodeId> findGlobal(StringRef Name) const override {
    NodeId Id = Code.find(nodeKey(NodeKind::Symbol, hashOf(Name)));
    return Id != NoIndex && Code[Id].IsDefined ? std::optional(Id)
                                               : std::nullopt;
  }

  ArrayRef<NodeId> functionsNamed(StringRef Name) const override {
    if (Functions.empty())
      for (NodeId Id = 0; Id < Code.size(); ++Id)
        if (Code[Id].defines(SymbolKind::Function))
          Functions[qualifiedName(Code[Id].name())].push_back(Id);
    return Functions[Name];
  }

  std::vector<NodeId> usersOf(NodeId Id) const override {
    if (!Users)
      Users = reverseEdgesOf(Code);
    std::vector<NodeId> Found;
    for (Edge Own : (*Users)[Id])
      if (Code[Own.To].IsDefined)
        Found.push_back(Own.To);
    return Found;
  }

private:
  const ProgramGraph &Code;
  mutable llvm::StringMap<std::vector<NodeId>> Functions;
  mutable std::optional<AdjacencyLists> Users;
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
    for (const auto &B : Subject.Binaries)
      for (const ForeignObject &Object : B->Foreign)
        if (isInstalledLibrary(*B, Object))
          addContentOf(Object.Name);
    addTests(Found);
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
    llvm::DenseSet<Hash> Sealed = sealedNames();
    llvm::DenseSet<const Binary *> Seen;
    for (const Program &Other : State.Programs)
      for (bool IsModule = isModuleOf(Subject, Other);
           const auto &B : Other.Binaries) {
        if (!IsModule || !Seen.insert(B.get()).second)
          continue;
        // The host's definition wins over the module's own, if it is exported.
        for (auto [Name, IsOwn] : namesIn(*B))
          if (NodeId Id = Code.find(nodeKey(NodeKind::Symbol, Name));
              Id != NoIndex && !(IsOwn && Sealed.contains(Name)))
            addEdge(Callbacks, adopt(Id));
      }
  }

  /// Each name, and whether the binary defines it.
  static llvm::MapVector<Hash, bool> namesIn(const Binary &Linked) {
    llvm::MapVector<Hash, bool> Names;
    for (const auto &Unit : Linked.Units)
      for (Outline Shape = Unit->Symbols.outline();
           const SymbolOutline &S : Shape.Symbols)
        Names[S.Name] |=
            S.Link != Linkage::Undefined && S.Link != Linkage::Local;
    for (const ForeignObject &Object : Linked.Foreign) {
      for (const std::string &Name : Object.Imports)
        Names.insert({hashOf(Name), false});
      for (const std::string &Name : Object.Defines)
        Names[hashOf(Name)] = true;
    }
    return Names;
  }

  /// What an executable that exports nothing defines, as when it links the
  /// static form of a library whose shared form is in the build too. `--base`
  /// has only the exports of the current build, so nothing else may be able to
  /// export a name: no option, and no library that mentions it.
  llvm::DenseSet<Hash> sealedNames() const {
    const Binary &Host = *Subject.Binaries.front();
    llvm::DenseSet<Hash> Sealed;
    if (Host.Kind != BinaryKind::Executable || !Host.Problem.empty() ||
        Host.Units.empty() || !Host.Exports.empty() ||
        llvm::any_of(Host.Linked.Options, [](StringRef Option) {
          return Option.contains("dynamic") || Option.contains("export") ||
                 Option == "-E" || Option.contains(",-E");
        }))
      return Sealed;
    for (auto [Name, IsOwn] : namesIn(Host))
      if (IsOwn)
        Sealed.insert(Name);
    for (const auto &Library : llvm::drop_begin(Subject.Binaries))
      for (const auto &Mention : namesIn(*Library))
        Sealed.erase(Mention.first);
    return Sealed;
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
        if (M.Declared->Kind == MarkerKind::Symbol)
          addSymbolMarker(adopt(In.Ids[M.From]), *M.Declared, *M.Unit);
        else if (llvm::none_of(M.Unit->Markers, [&](const Marker &Other) {
                   return Other.Kind == MarkerKind::Symbol &&
                          Other.Symbol == M.Declared->Symbol;
                 }))
          addLookup(adopt(In.Ids[M.From]), M.Declared->Argument);
  }

  /// Portable code asks `dlsym` whether the C library has a function. That does
  /// not concern the project's exports.
  void addLookup(NodeId From, StringRef Name) {
    NodeId Id = Code.find(nodeKey(NodeKind::Symbol, hashOf(Name)));
    auto IsRuntime = [&](Edge Own) {
      return Code[Own.To].Kind == NodeKind::Foreign &&
             isRuntimeLibrary(Code[Own.To].Text);
    };
    if (Subject.Binaries.front()->Kind != BinaryKind::Executable ||
        (Id != NoIndex &&
         (Code[Id].IsDefined || !llvm::all_of(Code.edges(Id), IsRuntime))))
      addEdge(From, escape(Escape::Exports));
  }

  /// Gives the node for the content of an installed library what the library
  /// needs in turn, but none of the escapes.
  void addContentOf(StringRef Library) {
    auto Find = [&](StringRef Name, Hash Scope) {
      return Code.find(nodeKey(NodeKind::Foreign, hashOf(Name), Scope));
    };
    NodeId From = adopt(Find(Library, ScopeOfContent));
    llvm::DenseSet<NodeId> Seen;
    for (std::vector<NodeId> Work = {Find(Library, 0)}; !Work.empty();) {
      ArrayRef<Edge> Edges = Code.edges(Work.back());
      Work.pop_back();
      for (Edge Own : Edges) {
        const Node &N = Code[Own.To];
        if (N.Kind == NodeKind::Escape || N.Kind == NodeKind::Slot ||
            !Seen.insert(Own.To).second)
          continue;
        NodeId Content = N.Kind == NodeKind::Foreign
                             ? Find(N.Text, ScopeOfContent)
                             : NoIndex;
        if (N.Kind == NodeKind::Foreign || N.IsDefined)
          addEdge(From, adopt(Content == NoIndex ? NodeId{Own.To} : Content));
        else
          Work.push_back(Own.To);
      }
    }
  }

  std::vector<TestRoot> addRegistrations(const Framework *Known) {
    std::vector<TestRoot> Registrations;
    for (const ProgramGraph::Piece &In : Code.Pieces)
      for (auto [Registered, Id] : In.Content->Registrations) {
        Registrations.push_back({Registered, In.Ids[Id]});
        // The cases of a second framework may run in each process.
        bool IsOthers = Known && isCutOut(Registered->Kind) &&
                        Registered->Kind != RegistrationKind::Bookkeeping &&
                        !Known->knows(Registered->Kind);
        addMember(IsOthers ? startUp() : wholeProgram(), adopt(In.Ids[Id]));
      }
    return Registrations;
  }

  void addTests(EntryPoints &Found) {
    NodeId Whole = wholeProgram(), Start = startUp();
    std::shared_ptr<const Framework> Known = frameworkOf(Subject, Config);
    std::vector<TestRoot> Registrations = addRegistrations(Known.get());
    GraphView View(Code);
    std::unique_ptr<RootFinder> Finder =
        Known ? Known->indexRoots(Registrations, View) : nullptr;
    std::vector<TestRoots> Roots;
    Roots.reserve(Subject.Tests.size());
    for (const TestCase &Test : Subject.Tests)
      Roots.push_back(Finder && !Test.IsWholeEntry ? Finder->find(Test.Name)
                                                   : TestRoots());
    CaseTables Tables =
        findCaseTables(Code, Roots,
                       Known && Known->restartsItself()
                           ? Code.find(at(escape(Escape::Programs)).Key)
                           : NoIndex);
    Found.TableEdges = std::move(Tables.Edges);
    for (NodeId Case : llvm::make_second_range(Found.TableEdges))
      addEdge(Whole, adopt(Case));

    for (auto [Test, Own, MayRunOthers] :
         llvm::zip(Subject.Tests, Roots, Tables.MayRunOthers)) {
      NodeId Id = Found.Tests.emplace_back(
          node(NodeKind::Test, Test.Name, Test.IsWholeEntry));
      define(Id, Own.Context);
      for (NodeId Root : Own.Nodes)
        addMember(Id, adopt(Root));
      addMember(Id, Own.Nodes.empty() || MayRunOthers ? Whole : Start);
      for (const Dependency &Declared : Config.Depends)
        if (anyMatches(Declared.Tests, Test.Name))
          for (const Pattern &Files : Declared.Files)
            addEdge(Id, declaredFiles(Files, Files.text(), hashOf("settings")));
    }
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
