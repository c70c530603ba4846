#include "selector/graph/GraphBuilder.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

Hash GraphBuilder::keyOf(NodeKind Kind, StringRef Name, Hash Scope) {
  Hash Key = hashOf(Name);
  if (Kind != NodeKind::Symbol || Scope != 0)
    Key = combine(Key, Scope + static_cast<Hash>(Kind));
  // DenseMap reserves the two largest values.
  return Key >> 1;
}

NodeId GraphBuilder::node(NodeKind Kind, StringRef Name, Hash Scope) {
  Hash Key = keyOf(Kind, Name, Scope);
  auto [Known, IsNew] = Result.ByKey.try_emplace(Key, Result.Nodes.size());
  if (IsNew)
    Result.Nodes.push_back({.Kind = Kind, .Key = Key, .Name = Name});
  return Known->second;
}

void GraphBuilder::define(NodeId Id, Hash Definition) {
  at(Id).Definitions = combine(at(Id).Definitions, Definition);
}

void GraphBuilder::addMember(NodeId From, NodeId To, Hash Detail) {
  addEdge(From, To);
  define(From, combine(at(To).Key, Detail));
}

Graph buildGraph(const Program &Subject, const Surroundings &Around) {
  return GraphBuilder(Subject, Around).build();
}

Graph GraphBuilder::build() && {
  Result.StartUp = node(NodeKind::StartUp, "start-up");
  Result.WholeProgram = node(NodeKind::WholeProgram, "the whole program");
  addEdge(Result.WholeProgram, Result.StartUp);
  addEdge(Result.StartUp, symbol("main"));
  for (StringRef Name : {"a call that opens or looks for files",
                         "a call that starts programs", "dlopen", "dlsym"})
    Result.Escapes.push_back(node(NodeKind::Escape, Name));

  size_t Symbols = 0;
  for (const auto &B : Subject.Binaries) {
    for (const auto &Unit : B->Units)
      Symbols += Unit->Symbols.size();
    for (const ForeignObject &Object : B->Foreign)
      Symbols += Object.Defines.size();
  }
  Result.Nodes.reserve(Symbols);
  for (const auto &B : Subject.Binaries)
    addBinary(*B);
  addSections();
  addRunTimeLookups();
  addLibraryInterface();
  for (const Graph::UnitNodes &In : Result.Units)
    addMarkers(In);
  addTests();
  markCompositionRoots();
  return std::move(Result);
}

void GraphBuilder::addBinary(const Binary &B) {
  size_t Added = 0;
  auto AddUnitsUpTo = [&](size_t Count) {
    for (; Added < std::min(Count, B.Units.size()); ++Added)
      addUnit(*B.Units[Added], B);
  };
  for (const ForeignObject &Object : B.Foreign) {
    AddUnitsUpTo(Object.UnitsBefore);
    addForeign(Object);
  }
  AddUnitsUpTo(B.Units.size());
  addLink(B);
}

void GraphBuilder::addUnit(const Record &Unit, const Binary &B) {
  Graph::UnitNodes In{hashOf(Unit.mainFile()), &Unit};
  if (&B != Subject.Binaries.front().get())
    In.Key = combine(In.Key, hashOf(B.Path));
  while (!UnitKeys.insert(In.Key >> 1).second)
    In.Key = combine(In.Key, 1);

  In.Nodes.reserve(Unit.Symbols.size());
  for (const Symbol &S : Unit.Symbols)
    In.Nodes.push_back(
        node(NodeKind::Symbol, S.Name, S.Link == Linkage::Local ? In.Key : 0));
  Hash Context = combine(hashOf(Unit.Options), hashOf(B.Path));
  for (auto [S, Id] : llvm::zip(Unit.Symbols, In.Nodes))
    if (S.Link != Linkage::Undefined)
      addDefinition(S, Id, In, Context);
  addUnitEscapes(In);

  // Each unit that uses an inline variable has a guarded initialiser for it.
  for (const Initializer &Call : Unit.Initializers) {
    const Symbol &S = Unit.Symbols[Call.Symbol];
    NodeId Id = In.Nodes[Call.Symbol];
    bool IsShared = S.Name.starts_with("__cxx_global_var_init") &&
                    llvm::any_of(S.Edges, [&](SymbolIndex Edge) {
                      const Symbol &Guard = Unit.Symbols[Edge];
                      return Guard.Link == Linkage::Inline &&
                             Guard.Name.starts_with("_ZGV");
                    });
    if (IsShared) {
      NodeId Shared = symbol(S.Name);
      addEdge(Shared, Id);
      Id = Shared;
    }
    if (!IsShared || Initializers.insert(Id).second)
      addMember(Result.StartUp, Id, combine(Call.Priority, Call.AtExit));
  }
  for (const Registration &Registered : Unit.Registrations) {
    NodeId Id = In.Nodes[Registered.Symbol];
    Registrations.push_back({&Registered, Id});
    addMember(Result.WholeProgram, Id);
  }
  Result.Units.push_back(std::move(In));
}

Hash GraphBuilder::hashOfDefinition(const Symbol &S, const Record &Unit) const {
  Hash Sum = S.Body;
  for (uint32_t Path : S.Paths)
    Sum = combine(Sum, hashOf(Unit.Paths[Path]));
  if (S.OtherLines && Around.Config.Lines != LineNumbers::Ignore)
    Sum = combine(Sum, S.OtherLines);
  if (S.AssertionLines && Around.Config.Lines == LineNumbers::Strict)
    Sum = combine(Sum, S.AssertionLines);
  return Sum;
}

/// Context is what else decides the machine code.
void GraphBuilder::addDefinition(const Symbol &S, NodeId Id,
                                 const Graph::UnitNodes &In, Hash Context) {
  const Record &Unit = *In.Unit;
  auto IsLocal = [&](SymbolIndex I) {
    return Unit.Symbols[I].Link == Linkage::Local;
  };
  Hash Own = hashOfDefinition(S, Unit);
  Node &N = at(Id);
  bool IsFirst = !N.Definition, IsRepeat = false;
  if (IsFirst) {
    N.Definition = &S;
    N.Unit = &Unit;
    N.IsLocal = S.Link == Linkage::Local;
  }
  N.Unhashable |= S.Unhashable;
  if (S.Link == Linkage::Inline) {
    IsRepeat = llvm::is_contained(N.Copies, Own);
    if (!IsRepeat)
      N.Copies.push_back(Own);
  } else if (N.IsLocal) {
    define(Id, Own);
  } else {
    // A function that moves to another file calls that file's `helper`.
    define(Id, combine(combine(Own, Context),
                       llvm::any_of(S.Edges, IsLocal) ? In.Key : 0));
  }

  for (SymbolIndex Edge : S.Edges)
    if (!IsRepeat || IsLocal(Edge)) {
      N.Edges.push_back(In.Nodes[Edge]);
      at(In.Nodes[Edge]).IsMentioned = true;
    }
  if (!S.Section.empty() && IsFirst)
    Sections[S.Section].push_back(Id);
  // Assembly at file scope can define anything, initialisers included.
  if (S.Kind == SymbolKind::Assembly ||
      (!N.IsLocal && N.Copies.empty() && isCalledImplicitly(S.Name)))
    addMember(Result.StartUp, Id);
}

void GraphBuilder::addUnitEscapes(const Graph::UnitNodes &In) {
  const Record &Unit = *In.Unit;
  std::vector<std::optional<Escape>> Through;
  Through.reserve(Unit.Symbols.size());
  for (const Symbol &S : Unit.Symbols)
    Through.push_back(S.Link == Linkage::Local && !S.Name.starts_with("_Z")
                          ? std::nullopt
                          : escapeThrough(S.Name));

  // A marker beside the call says where it leads.
  auto IsNarrowed = [&](SymbolIndex Caller, Escape Kind) {
    return llvm::any_of(Unit.Markers, [&](const Marker &Declared) {
      if (Declared.Symbol != Caller || Kind == Escape::Files ||
          Declared.Kind == MarkerKind::CompositionRoot)
        return false;
      if (Kind == Escape::Exports || Declared.Kind == MarkerKind::Symbol)
        return Kind == Escape::Exports && Declared.Kind == MarkerKind::Symbol;
      std::optional<Glob> Files = llvm::expectedToOptional(globOf(Declared));
      return Files && Around.NamesBinary(*Files);
    });
  };

  for (auto [Index, S] : llvm::enumerate(Unit.Symbols))
    for (SymbolIndex Edge : S.Edges) {
      std::optional<Escape> Kind = Through[Edge];
      // One entry point that calls another, as a stream's constructor does, is
      // counted where it is called. The C++ library waits through `syscall`.
      if (!Kind || (Through[Index] && S.Link == Linkage::Inline) ||
          isFrameworkCode(S, Unit) ||
          (Unit.Symbols[Edge].Name == "syscall" && S.Name.starts_with("_ZNSt")))
        continue;
      if (!IsNarrowed(Index, *Kind))
        addEdge(In.Nodes[Index], Result.escape(*Kind));
      addSideEffects(In.Nodes[Index], *Kind);
    }
}

/// What no declaration narrows: another program reads files, and a module also
/// calls back.
void GraphBuilder::addSideEffects(NodeId Caller, Escape Kind) {
  if (Kind == Escape::Programs || Kind == Escape::Modules)
    addEdge(Caller, Result.escape(Escape::Files));
  if (Kind == Escape::Modules) {
    addEdge(Caller, moduleCallbacks());
    LoadsModules = true;
  }
}

void GraphBuilder::addForeign(const ForeignObject &Object) {
  NodeId Id = node(NodeKind::Foreign, Object.Name);
  define(Id, Object.Content);
  for (const std::string &Name : Object.Defines) {
    NodeId Defined = symbol(Name);
    addMember(Defined, Id);
    at(Defined).ForeignDefines = true;
    // It may call its own function, and get another definition of the name.
    addEdge(Id, Defined);
  }
  bool IsRuntime = isRuntimeLibrary(Object.Name);
  bool CanEscape = !IsRuntime && !isFrameworkFile(Object.Name);
  for (const std::string &Name : Object.Imports) {
    NodeId Imported = symbol(Name);
    addEdge(Id, Imported);
    at(Imported).IsMentioned = true;
    if (auto Kind = CanEscape ? escapeThrough(Name) : std::nullopt) {
      addEdge(Id, Result.escape(*Kind));
      addSideEffects(Id, *Kind);
    }
  }
  for (const std::string &Section : Object.Sections)
    Sections[Section].push_back(Id);
  // The back end calls into the runtimes by itself. One may come and go with
  // the first use of `sin`, and that is no change of start-up.
  if (IsRuntime)
    addEdge(Result.StartUp, Id);
  else if (Object.HasInitializers)
    addMember(Result.StartUp, Id);
}

void GraphBuilder::addLink(const Binary &B) {
  NodeId Id = node(NodeKind::Link, B.Path);
  Result.Links.push_back(Id);
  addEdge(Result.StartUp, Id);
  define(Id, hashOf(B.Linked.Options));
  if (!B.Unexplained.empty() || !B.Problem.empty()) {
    // The unknown code may call anything.
    define(Id, B.Content);
    for (NodeId Escaping : Result.Escapes)
      addEdge(Id, Escaping);
  }
  for (const std::string &Name : B.Linked.Roots)
    addEdge(Id, symbol(Name));
  for (const std::string &Name : B.Linked.Wrapped) {
    NodeId Wrapped = symbol(Name);
    addEdge(Wrapped, symbol(Result.Texts.emplace_back("__wrap_" + Name)));
    addEdge(symbol(Result.Texts.emplace_back("__real_" + Name)), Wrapped);
    if (std::optional<Escape> Kind = escapeThrough(Name))
      addEdge(symbol(Result.Texts.back()), Result.escape(*Kind));
  }
}

} // namespace tia
