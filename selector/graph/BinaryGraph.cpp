#include "selector/graph/BinaryGraph.h"
#include "indexer/platform/Loader.h"
#include "indexer/record/Fields.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/Registries.h"
#include "selector/graph/SymbolNames.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

namespace {

class BinaryGraphBuilder : SubgraphBuilder {
public:
  BinaryGraphBuilder(const Binary &Code, const BinaryContext &Context,
                     const Settings &Config)
      : Code(Code), BinaryName(withoutVersion(Code.Path)), Context(Context),
        Config(Config) {}

  std::shared_ptr<const Subgraph> build() && {
    // In a large binary, most symbols are inline copies of others.
    size_t Symbols = 0;
    for (const auto &Each : Code.Units)
      Symbols += Each->Symbols.size();
    reserve(Symbols / 2);
    size_t Added = 0;
    auto AddUnitsUpTo = [&](size_t Count) {
      for (; Added < std::min(Count, Code.Units.size()); ++Added)
        addUnit(*Code.Units[Added]);
    };
    for (const ForeignObject &Object : Code.Foreign) {
      AddUnitsUpTo(Object.UnitsBefore);
      addForeign(Object);
    }
    AddUnitsUpTo(Code.Units.size());
    addLink();
    if (Context.HasExports)
      addExports();
    applySettings();
    return std::move(*this).finish();
  }

private:
  void addUnit(const Record &Next) {
    Unit = &Next;
    Hash Scope = hashOf(Unit->mainFile());
    if (Code.Kind == BinaryKind::SharedLibrary)
      Scope = combine(Scope, hashOf(BinaryName));
    while (!Scopes.insert(Scope >> 1).second)
      Scope = combine(Scope, 1);
    Linked = &Result->Units.emplace_back(
        LinkedUnit{Unit, Scope, hashOf(Unit->Options)});
    Placement = combine(Linked->Options, hashOf(BinaryName));
    IsFrameworkUnit = isFrameworkFile(Unit->mainFile());

    Shape = Unit->Symbols.outline();
    Ids.clear();
    for (const SymbolOutline &S : Shape.Symbols) {
      NodeId Id = nodeWithKey(NodeKind::Symbol, Linked->keyOf(S));
      if (!at(Id).Unit)
        nameAfter(at(Id), Ids.size());
      Ids.push_back(Id);
    }
    if (llvm::any_of(Shape.Symbols, [](const SymbolOutline &S) {
          return S.Link == Linkage::Inline;
        }))
      Result->InlineOptions.insert(Linked->Options);
    for (SymbolIndex Index = 0; Index < Ids.size(); ++Index)
      if (Shape.Symbols[Index].Link != Linkage::Undefined)
        addDefinition(Index);
    if (Unit->Symbols.summary().Escapes)
      addEscapes();
    addCallEffects();
    llvm::for_each(Unit->Initializers,
                   [&](auto &Call) { addInitializer(Call); });
    for (const Registration &Registered : Unit->Registrations) {
      Result->Registrations.emplace_back(&Registered, Ids[Registered.Symbol]);
      at(Ids[Registered.Symbol]).IsEntryPoint = true;
    }
    llvm::for_each(Unit->Markers, [&](auto &Declared) { addMarker(Declared); });
  }

  void nameAfter(Node &N, SymbolIndex Index) {
    N.Unit = Linked;
    N.Index = Index;
    N.Named = Shape.Symbols[Index].Named;
  }

  bool isLocal(SymbolIndex Index) const {
    return Shape.Symbols[Index].Link == Linkage::Local;
  }

  bool belongsToFramework(const SymbolOutline &S) const {
    return isFrameworkCode(S.Named, S.Line, Unit->Files[S.File].Path);
  }

  Hash hashOfDefinition(const SymbolOutline &S) const {
    Hash Sum = S.Body;
    for (uint32_t Path : S.Paths)
      Sum = combine(Sum, hashOf(Unit->Paths[Path]));
    if (S.OtherLines && Config.Lines != LineNumbers::Ignore)
      Sum = combine(Sum, S.OtherLines);
    if (S.AssertionLines && Config.Lines == LineNumbers::Strict)
      Sum = combine(Sum, S.AssertionLines);
    return Sum;
  }

  void addDefinition(SymbolIndex Index) {
    const SymbolOutline &S = Shape.Symbols[Index];
    NodeId Id = Ids[Index];
    Node &N = at(Id);
    if (!N.IsDefined) {
      nameAfter(N, Index);
      N.IsDefined = true;
      N.IsLocal = isLocal(Index);
      N.Defines = S.Kind;
      N.File = S.Line ? S.File : NoIndex;
      N.IsEntryPoint = S.HasSection || S.Kind == SymbolKind::Assembly;
      if (S.HasSection)
        Result->Sections[Unit->Symbols[Index].Section].push_back(Id);
    }
    N.IsDefinedOutOfLine |= S.Link != Linkage::Inline;
    Result->HasUnhashable |= S.Unhashable;
    N.Unhashable |= S.Unhashable;
    N.Does = std::max(
        N.Does, S.Does == SideEffects::Unknown ? SideEffects::Opaque : S.Does);

    Hash Own = hashOfDefinition(S);
    bool IsRepeat = false;
    if (S.Link == Linkage::Inline) {
      IsRepeat = llvm::is_contained(N.Copies, Own);
      if (!IsRepeat)
        N.Copies.push_back(Own);
    } else if (N.IsLocal) {
      N.LocalName = S.Name;
      define(Id, Own);
    } else {
      // A function that moves to another file calls that file's `helper`.
      bool HasLocals =
          llvm::any_of(S.Edges, [&](SymbolIndex I) { return isLocal(I); });
      define(Id,
             combine(combine(Own, Placement), HasLocals ? Linked->Scope : 0));
    }
    // Assembly at file scope can define anything, initialisers included.
    if (S.Kind == SymbolKind::Assembly ||
        (!N.IsLocal && N.Copies.empty() &&
         S.Named.has(Trait::CalledImplicitly)))
      Result->StartUp.push_back({Id});

    for (size_t Position = 0; Position < S.Edges.size(); ++Position)
      if (!IsRepeat || isLocal(S.Edges[Position]))
        addMention(Id, Ids[S.Edges[Position]],
                   S.Tags.empty() ? PlainEdge : S.Tags[Position]);
    if (!IsRepeat)
      addSlots(Id, S);
  }

  void addMention(NodeId From, NodeId To, EdgeTag Tag) {
    at(To).IsMentioned = true;
    if (Tag <= AddressEdge)
      return addEdge(From, To, Tag == AddressEdge);
    NodeId Entry =
        nodeWithKey(NodeKind::VtableEntry,
                    nodeKey(NodeKind::VtableEntry, at(To).Key, Hash{Tag} << 8));
    addEdge(From, Entry, /*IsAddress=*/true);
    if (std::exchange(at(Entry).Index, Tag) == NoIndex)
      addEdge(Entry, To);
  }

  void addSlots(NodeId Id, const SymbolOutline &S) {
    if (S.Does == SideEffects::Unknown)
      return addEdge(Id, slot(AnySlot));
    // A framework knows the project's classes only in its templates.
    if (S.Slots.empty() || ((S.Link == Linkage::Strong ||
                             (S.Link == Linkage::Local && IsFrameworkUnit)) &&
                            belongsToFramework(S)))
      return;
    for (SlotCode Slot : S.Slots)
      addEdge(Id, slot(Slot));
  }

  void addInitializer(const Initializer &Call) {
    const SymbolOutline &S = Shape.Symbols[Call.Symbol];
    Subgraph::StartUpItem Item{
        Ids[Call.Symbol], combine(Call.Priority, Call.AtExit), !Call.AtExit};
    Item.IsShared =
        S.Named.has(Trait::VariableInitializer) &&
        llvm::any_of(S.Edges, [&](SymbolIndex Edge) {
          const SymbolOutline &Guard = Shape.Symbols[Edge];
          return Guard.Link == Linkage::Inline && Guard.Named.has(Trait::Guard);
        });
    if (Item.IsShared) {
      NodeId Shared =
          nodeWithKey(NodeKind::Symbol, nodeKey(NodeKind::Symbol, S.Name));
      nameAfter(at(Shared), Call.Symbol);
      addEdge(Shared, std::exchange(Item.Id, Shared));
    } else {
      at(Item.Id).IsEntryPoint = true;
    }
    Result->StartUp.push_back(Item);
  }

  static bool namesCode(const Marker &Declared) {
    return Declared.Kind == MarkerKind::Symbol ||
           Declared.Kind == MarkerKind::Lookup;
  }

  /// A marker beside the call says where it leads.
  bool isNarrowed(SymbolIndex Caller, Escape Kind) const {
    return llvm::any_of(Unit->Markers, [&](const Marker &Declared) {
      if (Declared.Symbol != Caller || Kind == Escape::Files ||
          Declared.Kind == MarkerKind::CompositionRoot)
        return false;
      if (Kind == Escape::Exports || namesCode(Declared))
        return Kind == Escape::Exports && namesCode(Declared);
      return llvm::is_contained(Context.DeclaredBinaries, Declared.Argument);
    });
  }

  void addEscapes() {
    std::vector<std::optional<Escape>> Through;
    Through.reserve(Ids.size());
    for (const SymbolOutline &S : Shape.Symbols)
      Through.push_back(S.Link == Linkage::Local && !S.Named.has(Trait::Mangled)
                            ? std::nullopt
                            : S.Named.escape());
    for (auto [Index, S] : llvm::enumerate(Shape.Symbols))
      for (SymbolIndex Edge : S.Edges) {
        std::optional<Escape> Kind = Through[Edge];
        // One entry point that calls another, as a stream's constructor does,
        // is counted where it is called. The C++ library waits through
        // `syscall`.
        if (!Kind || (Through[Index] && S.Link == Linkage::Inline) ||
            belongsToFramework(S) ||
            (Shape.Symbols[Edge].Named.has(Trait::Syscall) &&
             S.Named.has(Trait::InStd)))
          continue;
        if (!isNarrowed(Index, *Kind))
          addEdge(Ids[Index], escape(*Kind));
        addSideEffects(Ids[Index], *Kind);
      }
  }

  void addCallEffects() {
    std::vector<CallEffect> Effects;
    Effects.reserve(Ids.size());
    for (const SymbolOutline &S : Shape.Symbols)
      Effects.push_back(effectOfCall(S.Name));
    if (llvm::count(Effects, CallEffect::None) == std::ssize(Effects))
      return;
    for (auto [Index, S] : llvm::enumerate(Shape.Symbols)) {
      auto Calls = [&, Edges = S.Edges](CallEffect Effect) {
        return llvm::any_of(
            Edges, [&](SymbolIndex Edge) { return Effects[Edge] == Effect; });
      };
      if (belongsToFramework(S))
        continue;
      if (Calls(CallEffect::OpensFile))
        addEdge(Ids[Index], escape(Escape::Files));
      // The project's own `__assert_fail` gets the line as an argument.
      if (Calls(CallEffect::CapturesErrors) ||
          (Effects[Index] == CallEffect::ReportsLine &&
           S.Link != Linkage::Undefined))
        Result->MessageReaders.push_back(Ids[Index]);
      if (S.AssertionLines && Config.Lines != LineNumbers::Strict &&
          Config.Lines != LineNumbers::Ignore && Calls(CallEffect::ReportsLine))
        Result->AssertionLines.emplace_back(Ids[Index], S.AssertionLines);
    }
  }

  /// What no declaration narrows: another program reads files, and a module
  /// also calls back.
  void addSideEffects(NodeId Caller, Escape Kind) {
    if (Kind == Escape::Programs || Kind == Escape::Modules)
      addEdge(Caller, escape(Escape::Files));
    if (Kind == Escape::Modules) {
      addEdge(Caller, moduleCallbacks());
      Result->LoadsModules = true;
    }
  }

  void addMarker(const Marker &Declared) {
    NodeId From = Ids[Declared.Symbol];
    if (Declared.Kind == MarkerKind::CompositionRoot) {
      Result->CompositionRoots.push_back(From);
    } else if (namesCode(Declared)) {
      Result->SymbolMarkers.push_back({From, &Declared, Unit});
    } else if (Expected<Glob> Files = globOf(Declared)) {
      addEdge(From, declaredFiles(*Files, Declared.Argument,
                                  hashOf("files") +
                                      static_cast<Hash>(Declared.Kind)));
    } else {
      addEdge(From, escape(Escape::Files));
      Result->Warnings.push_back(noteAbout(NoteKind::BadPattern, Declared,
                                           *Unit, toString(Files.takeError())));
    }
  }

  void addForeign(const ForeignObject &Object) {
    NodeId Id = node(NodeKind::Foreign, Object.Name);
    define(Id, Object.Content);
    // EntryPoints.cpp gives this node its edges.
    NodeId Content = Id;
    KnownLibrary Known = KnownLibrary::None;
    if (isInstalledLibrary(Code, Object)) {
      Content = node(NodeKind::Foreign, Object.Name, ScopeOfContent);
      define(Content, Object.Content);
      Known = knownLibrary(Object.Name);
    }
    for (const std::string &Name : Object.Defines) {
      NodeId Defined = symbol(Name);
      bool Stays = Known != KnownLibrary::None && !leavesThroughQt(Name);
      addMember(Defined, Stays ? Content : Id);
      if (Known == KnownLibrary::Qt) {
        addEdge(Defined, escape(Escape::Files));
        addEdge(Defined, slot(AnySlot));
      }
      at(Defined).ForeignDefines = true;
      // It may call its own function, and get another definition of the name.
      addEdge(Id, Defined);
    }
    bool CanEscape = canEscape(Object);
    NodeId Caller = Id;
    if (StringRef Name = registryKeptBy(Object); !Name.empty())
      if (NodeId InUse = node(NodeKind::Registry, Name); leadsToImports(Name))
        Caller = InUse;
    if (canCallSlots(Object))
      addEdge(Caller, slot(AnySlot));
    for (const std::string &Name : Object.Imports) {
      NodeId Imported = symbol(Name);
      addMention(Caller, Imported, PlainEdge);
      if (auto Kind = CanEscape ? at(Imported).Named.escape() : std::nullopt) {
        addEdge(Caller, escape(*Kind));
        addSideEffects(Caller, *Kind);
      }
      CallEffect Effect =
          CanEscape ? effectOfCall(hashOf(Name)) : CallEffect::None;
      if (Effect == CallEffect::OpensFile)
        addEdge(Id, escape(Escape::Files));
      if (Effect == CallEffect::CapturesErrors && !Object.Name.starts_with('/'))
        Result->MessageReaders.push_back(Id);
    }
    for (const std::string &Section : Object.Sections)
      Result->Sections[Section].push_back(Id);
    // The back end calls into the runtimes by itself. One may come and go with
    // the first use of `sin`, and that is no change of start-up.
    if (isRuntimeLibrary(Object.Name))
      addEdge(startUp(), Id);
    else if (Object.HasInitializers)
      Result->StartUp.push_back({Content});
  }

  void addLink() {
    NodeId Id = node(NodeKind::Link, BinaryName);
    addEdge(startUp(), Id);
    define(Id, hashOf(Code.Linked.Options));
    if (!Code.Unexplained.empty() || !Code.Problem.empty()) {
      // The unknown code may call anything.
      define(Id, Code.Content);
      addEdge(Id, slot(AnySlot));
      for (Escape Kind :
           {Escape::Files, Escape::Programs, Escape::Modules, Escape::Exports})
        addEdge(Id, escape(Kind));
    }
    for (const std::string &Name : Code.Linked.Roots)
      addEdge(Id, symbol(Name));
    for (const std::string &Name : Code.Linked.Wrapped) {
      NodeId Wrapped = symbol(Name), Real = symbol(keep("__real_" + Name));
      addEdge(Wrapped, symbol(keep("__wrap_" + Name)));
      addEdge(Real, Wrapped);
      if (std::optional<Escape> Kind = escapeThrough(Name))
        addEdge(Real, escape(*Kind));
    }
  }

  void addExports() {
    NodeId Exports = escape(Escape::Exports);
    for (Hash Name : Code.Exports) {
      NodeId Id =
          nodeWithKey(NodeKind::Symbol, nodeKey(NodeKind::Symbol, Name));
      addEdge(Exports, Id);
      // Which inline functions a library exports varies with what it uses.
      if (at(Id).Copies.empty())
        definitionsOf(Exports) += at(Id).Key;
    }
    if (Code.Units.empty())
      for (const ForeignObject &Whole : Code.Foreign)
        addMember(Exports, node(NodeKind::Foreign, Whole.Name));
  }

  void applySettings() {
    for (auto [Id, N] : llvm::enumerate(Result->Nodes)) {
      auto Names = [&Own = N](const Glob &Pattern) {
        return namesSymbol(Pattern, Own.name());
      };
      if (N.defines(SymbolKind::Function) &&
          llvm::any_of(Config.CompositionRoots, Names))
        Result->CompositionRoots.push_back(Id);
      N.IsIgnored = (N.IsDefined || N.ForeignDefines) &&
                    llvm::any_of(Config.IgnoreSymbols, Names);
    }
  }

  const Binary &Code;
  const StringRef BinaryName;
  const BinaryContext &Context;
  const Settings &Config;
  llvm::DenseSet<Hash> Scopes;

  // About the unit that is being added.
  const Record *Unit = nullptr;
  Outline Shape;
  std::vector<NodeId> Ids;
  const LinkedUnit *Linked = nullptr;
  /// Its options and its binary, which also decide its machine code.
  Hash Placement = 0;
  bool IsFrameworkUnit = false;
};

} // namespace

std::shared_ptr<const Subgraph> subgraphOf(const Binary &Code,
                                           const BinaryContext &Context,
                                           const Settings &Config) {
  return BinaryGraphBuilder(Code, Context, Config).build();
}

Hash hashOfCode(const Binary &Code) {
  FieldWriter Out;
  Out(Code.Path, Code.Kind, Code.Linked.Options, Code.Linked.Roots,
      Code.Linked.Wrapped, Code.Unexplained, Code.Content, Code.Problem);
  for (const auto &Unit : Code.Units) {
    Out(Unit->Symbols.identity(), Unit->Options, Unit->Paths);
    for (const SourceFile &File : Unit->Files)
      Out(File.Path);
    for (const Initializer &Call : Unit->Initializers)
      Out(Call.Symbol, Call.Priority, Call.AtExit);
    for (const Registration &R : Unit->Registrations)
      Out(R.Kind, R.Suite, R.Name, R.Symbol);
    for (const Marker &M : Unit->Markers)
      Out(M.Kind, M.Argument, M.Symbol);
  }
  for (const ForeignObject &F : Code.Foreign)
    Out(F.Name, F.Content, F.Defines, F.Imports, F.Sections, F.HasInitializers,
        F.UnitsBefore);
  return hashOf(Out.Bytes);
}

} // namespace tia
