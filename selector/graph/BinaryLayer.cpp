#include "selector/graph/BinaryLayer.h"
#include "indexer/record/Fields.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/SymbolNames.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

namespace {

bool namesBinary(const Marker &Declared, const Surroundings &Around) {
  if (Declared.Kind != MarkerKind::File && Declared.Kind != MarkerKind::Glob)
    return false;
  std::optional<Glob> Files = llvm::expectedToOptional(globOf(Declared));
  return Files && Around.NamesBinary(*Files);
}

class BinaryLayerBuilder : LayerBuilder {
public:
  BinaryLayerBuilder(const Binary &Code, const Surroundings &Around)
      : Code(Code), Around(Around) {}

  Layer build(ExportView Exports) && {
    // In a large binary, most symbols are inline copies of others.
    size_t Symbols = 0;
    for (const auto &Each : Code.Units)
      Symbols += Each->Symbols.size();
    reserve(std::max(Symbols / 2, std::min<size_t>(Symbols, 10000)));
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
    if (Exports == ExportView::All)
      addExports();
    markCompositionRoots();
    return std::move(*this).finish();
  }

private:
  void addUnit(const Record &Next) {
    Unit = &Next;
    Scope = hashOf(Unit->mainFile());
    if (Code.Kind == BinaryKind::SharedLibrary)
      Scope = combine(Scope, hashOf(Code.Path));
    while (!Scopes.insert(Scope >> 1).second)
      Scope = combine(Scope, 1);
    Context = combine(hashOf(Unit->Options), hashOf(Code.Path));
    IsFrameworkUnit = isFrameworkFile(Unit->mainFile());
    Result.Units.push_back({Scope, Unit});

    Shape = Unit->Symbols.outline();
    Ids.clear();
    for (const SymbolOutline &S : Shape.Symbols)
      ByKey.announce(nodeKey(NodeKind::Symbol, S.Name));
    for (const SymbolOutline &S : Shape.Symbols) {
      PartId Id =
          part(NodeKind::Symbol, nodeKey(NodeKind::Symbol, S.Name,
                                         S.Link == Linkage::Local ? Scope : 0));
      if (at(Id).Index == NoIndex)
        nameAfter(at(Id), Ids.size());
      Ids.push_back(Id);
    }
    for (SymbolIndex Index = 0; Index < Ids.size(); ++Index)
      if (Shape.Symbols[Index].Link != Linkage::Undefined)
        addDefinition(Index);
    if (Unit->Symbols.summary().Escapes)
      addEscapes();
    llvm::for_each(Unit->Initializers,
                   [&](auto &Call) { addInitializer(Call); });
    for (const Registration &Registered : Unit->Registrations)
      Result.Registrations.emplace_back(&Registered, Ids[Registered.Symbol]);
    llvm::for_each(Unit->Markers, [&](auto &Declared) { addMarker(Declared); });
  }

  void nameAfter(Part &P, SymbolIndex Index) {
    P.Unit = Result.Units.size() - 1;
    P.Index = Index;
    P.Named = Shape.Symbols[Index].Named;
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
    if (S.OtherLines && Around.Config.Lines != LineNumbers::Ignore)
      Sum = combine(Sum, S.OtherLines);
    if (S.AssertionLines && Around.Config.Lines == LineNumbers::Strict)
      Sum = combine(Sum, S.AssertionLines);
    return Sum;
  }

  /// Whether the binary had no such copy yet.
  bool addCopy(PartId Id, Hash Copy) {
    Part &P = at(Id);
    if (!P.IsInline) {
      P.IsInline = true;
      P.Detail = Copy;
      return true;
    }
    if (P.Detail == Copy || llvm::is_contained(Result.MoreCopies[Id], Copy))
      return false;
    Result.MoreCopies[Id].push_back(Copy);
    return true;
  }

  void addDefinition(SymbolIndex Index) {
    const SymbolOutline &S = Shape.Symbols[Index];
    PartId Id = Ids[Index];
    Part &P = at(Id);
    if (!P.IsDefined) {
      nameAfter(P, Index);
      P.IsDefined = true;
      P.IsLocal = isLocal(Index);
      P.Defines = S.Kind;
      P.File = S.Line ? S.File : NoIndex;
      if (S.HasSection)
        Result.Sections[Unit->Symbols[Index].Section].push_back(Id);
    }
    if (S.Unhashable && !P.Unhashable)
      Result.Unhashables.push_back(Id);
    P.Unhashable |= S.Unhashable;
    P.Does =
        std::max(SideEffects{P.Does},
                 S.Does == SideEffects::Unknown ? SideEffects::Opaque : S.Does);

    Hash Own = hashOfDefinition(S);
    bool IsRepeat = false;
    if (S.Link == Linkage::Inline) {
      IsRepeat = !addCopy(Id, Own);
    } else if (P.IsLocal) {
      P.Detail = S.Name;
      define(Id, Own);
    } else {
      // A function that moves to another file calls that file's `helper`.
      bool HasLocals =
          llvm::any_of(S.Edges, [&](SymbolIndex I) { return isLocal(I); });
      define(Id, combine(combine(Own, Context), HasLocals ? Scope : 0));
    }
    // Assembly at file scope can define anything, initialisers included.
    if (S.Kind == SymbolKind::Assembly ||
        (!P.IsLocal && !P.IsInline && S.Named.has(Trait::CalledImplicitly)))
      Result.StartUp.push_back({Id});

    for (size_t Position = 0; Position < S.Edges.size(); ++Position)
      if (!IsRepeat || isLocal(S.Edges[Position]))
        addMention(Id, Ids[S.Edges[Position]],
                   S.Tags.empty() ? PlainEdge : S.Tags[Position]);
    if (!IsRepeat)
      addSlots(Id, S);
  }

  void addMention(PartId From, PartId To, EdgeTag Tag) {
    at(To).IsMentioned = true;
    if (Tag <= AddressEdge)
      return addEdge(From, Tag == PlainEdge ? To : To | Layer::AddressOnly);
    PartId Gate = part(NodeKind::Gate,
                       nodeKey(NodeKind::Gate, at(To).Key, Hash{Tag} << 8));
    addEdge(From, Gate | Layer::AddressOnly);
    if (std::exchange(at(Gate).Index, Tag) == NoIndex)
      addEdge(Gate, To);
  }

  void addSlots(PartId Id, const SymbolOutline &S) {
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
    Layer::StartUpItem Item{Ids[Call.Symbol],
                            combine(Call.Priority, Call.AtExit), !Call.AtExit};
    Item.IsShared =
        S.Named.has(Trait::VariableInitializer) &&
        llvm::any_of(S.Edges, [&](SymbolIndex Edge) {
          const SymbolOutline &Guard = Shape.Symbols[Edge];
          return Guard.Link == Linkage::Inline && Guard.Named.has(Trait::Guard);
        });
    if (Item.IsShared) {
      PartId Shared = part(NodeKind::Symbol, nodeKey(NodeKind::Symbol, S.Name));
      nameAfter(at(Shared), Call.Symbol);
      addEdge(Shared, std::exchange(Item.Id, Shared));
    }
    Result.StartUp.push_back(Item);
  }

  /// A marker beside the call says where it leads.
  bool isNarrowed(SymbolIndex Caller, Escape Kind) const {
    return llvm::any_of(Unit->Markers, [&](const Marker &Declared) {
      if (Declared.Symbol != Caller || Kind == Escape::Files ||
          Declared.Kind == MarkerKind::CompositionRoot)
        return false;
      if (Kind == Escape::Exports || Declared.Kind == MarkerKind::Symbol)
        return Kind == Escape::Exports && Declared.Kind == MarkerKind::Symbol;
      return namesBinary(Declared, Around);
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

  /// What no declaration narrows: another program reads files, and a module
  /// also calls back.
  void addSideEffects(PartId Caller, Escape Kind) {
    if (Kind == Escape::Programs || Kind == Escape::Modules)
      addEdge(Caller, escape(Escape::Files));
    if (Kind == Escape::Modules) {
      addEdge(Caller, moduleCallbacks());
      Result.LoadsModules = true;
    }
  }

  void addMarker(const Marker &Declared) {
    PartId From = Ids[Declared.Symbol];
    if (Declared.Kind == MarkerKind::CompositionRoot) {
      Result.CompositionRoots.push_back(From);
    } else if (Declared.Kind == MarkerKind::Symbol) {
      Result.SymbolMarkers.push_back({From, &Declared, Unit});
    } else if (Expected<Glob> Files = globOf(Declared)) {
      addEdge(From,
              fileDeclaration(*Files, Declared.Argument, scopeOf(Declared)));
    } else {
      addEdge(From, escape(Escape::Files));
      Result.Warnings.push_back(
          placeOf(Declared, *Unit) + ": bad pattern `" + Declared.Argument +
          "` in a marker: " + toString(Files.takeError()) + ".");
    }
  }

  void addForeign(const ForeignObject &Object) {
    PartId Id = node(NodeKind::Foreign, Object.Name);
    define(Id, Object.Content);
    for (const std::string &Name : Object.Defines) {
      PartId Defined = symbol(Name);
      addMember(Defined, Id);
      at(Defined).ForeignDefines = true;
      // It may call its own function, and get another definition of the name.
      addEdge(Id, Defined);
    }
    bool CanEscape = canEscape(Object);
    if (CanEscape)
      addEdge(Id, slot(AnySlot));
    for (const std::string &Name : Object.Imports) {
      PartId Imported = symbol(Name);
      addMention(Id, Imported, PlainEdge);
      if (auto Kind = CanEscape ? at(Imported).Named.escape() : std::nullopt) {
        addEdge(Id, escape(*Kind));
        addSideEffects(Id, *Kind);
      }
    }
    for (const std::string &Section : Object.Sections)
      Result.Sections[Section].push_back(Id);
    // The back end calls into the runtimes by itself. One may come and go with
    // the first use of `sin`, and that is no change of start-up.
    if (isRuntimeLibrary(Object.Name))
      addEdge(startUp(), Id);
    else if (Object.HasInitializers)
      Result.StartUp.push_back({Id});
  }

  void addLink() {
    PartId Id = node(NodeKind::Link, Code.Path);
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
      PartId Wrapped = symbol(Name), Real = symbol(keep("__real_" + Name));
      addEdge(Wrapped, symbol(keep("__wrap_" + Name)));
      addEdge(Real, Wrapped);
      if (std::optional<Escape> Kind = escapeThrough(Name))
        addEdge(Real, escape(*Kind));
    }
  }

  void addExports() {
    PartId Exports = escape(Escape::Exports);
    for (Hash Name : Code.Exports) {
      PartId Id = part(NodeKind::Symbol, nodeKey(NodeKind::Symbol, Name));
      addEdge(Exports, Id);
      // Which inline functions a library exports varies with what it uses.
      if (!at(Id).IsInline)
        at(Exports).Definitions += at(Id).Key;
    }
    if (Code.Units.empty())
      for (const ForeignObject &Whole : Code.Foreign)
        addMember(Exports, node(NodeKind::Foreign, Whole.Name));
  }

  void markCompositionRoots() {
    for (const Pattern &Names : Around.Config.CompositionRoots)
      for (auto [Id, P] : llvm::enumerate(Parts))
        if (P.IsDefined && P.Defines == SymbolKind::Function &&
            namesSymbol(Names,
                        Result.Units[P.Unit].Unit->Symbols[P.Index].Name))
          Result.CompositionRoots.push_back(Id);
  }

  const Binary &Code;
  const Surroundings &Around;
  llvm::DenseSet<Hash> Scopes;

  // About the unit that is being added.
  const Record *Unit = nullptr;
  Outline Shape;
  std::vector<PartId> Ids;
  Hash Scope = 0;
  /// What else decides its machine code.
  Hash Context = 0;
  bool IsFrameworkUnit = false;
};

} // namespace

Layer layerOf(const Binary &Code, const Surroundings &Around,
              ExportView Exports) {
  return BinaryLayerBuilder(Code, Around).build(Exports);
}

Hash fingerprintOf(const Binary &Code) {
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

Hash fingerprintOf(const Surroundings &Around, const Binary &Code) {
  FieldWriter Out;
  Out(Around.Config.Lines);
  for (const auto &Unit : Code.Units)
    for (const Marker &Declared : Unit->Markers)
      Out(namesBinary(Declared, Around));
  for (const Pattern &Names : Around.Config.CompositionRoots)
    Out(Names.text());
  return hashOf(Out.Bytes);
}

} // namespace tia
