#include "selector/graph/GraphBuilder.h"
#include "selector/graph/SymbolNames.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

void GraphBuilder::addSections() {
  for (const auto &[Name, Entries] : Sections) {
    // Coverage data and notes say nothing about what the program does.
    if (Name.starts_with("__llvm_") || Name.starts_with("llvm.") ||
        Name.starts_with(".debug") || Name.starts_with(".note") ||
        Name == ".comment")
      continue;
    // The linker defines these two around a section whose name is a C name.
    bool IsRead = false;
    for (StringRef Edge : {"__start_", "__stop_"}) {
      NodeId Bound = symbol(Result.Texts.emplace_back((Edge + Name).str()));
      IsRead |= at(Bound).IsMentioned;
      for (NodeId Entry : Entries)
        addMember(Bound, Entry);
    }
    // Otherwise the loader reads it, as `.init_array`, or a linker script
    // gives it bounds. A function is only ever placed there.
    for (NodeId Entry : Entries) {
      const Symbol *S = at(Entry).Definition;
      bool IsPlaced = S && S->Kind == SymbolKind::Function && Name != ".init" &&
                      Name != ".fini";
      if (!IsRead && !IsPlaced)
        addMember(Result.StartUp, Entry);
    }
  }
}

void GraphBuilder::addRunTimeLookups() {
  NodeId Exports = Result.escape(Escape::Exports);
  for (const auto &B : Subject.Binaries) {
    for (const std::string &Name : B->Exports) {
      // Which inline functions a library exports varies with what it uses.
      NodeId Id = symbol(Name);
      addEdge(Exports, Id);
      if (at(Id).Copies.empty())
        define(Exports, at(Id).Key);
    }
    if (B->Units.empty())
      for (const ForeignObject &Whole : B->Foreign)
        addMember(Exports, node(NodeKind::Foreign, Whole.Name));
  }

  NodeId Callbacks = moduleCallbacks();
  auto AddImport = [&](StringRef Name) {
    if (auto Known = Result.ByKey.find(keyOf(NodeKind::Symbol, Name, 0));
        Known != Result.ByKey.end())
      addEdge(Callbacks, Known->second);
  };
  for (const Program &Other : Around.State.Programs) {
    if (!LoadsModules || !isModuleOf(Subject, Other))
      continue;
    // The host's definition wins over the module's own.
    for (const auto &B : Other.Binaries) {
      for (const auto &Unit : B->Units)
        for (const Symbol &S : Unit->Symbols)
          AddImport(S.Name);
      for (const ForeignObject &Object : B->Foreign) {
        llvm::for_each(Object.Imports, AddImport);
        llvm::for_each(Object.Defines, AddImport);
      }
    }
  }
}

bool isModuleOf(const Program &Host, const Program &Other) {
  return !Other.isScript() &&
         Other.Binaries.front()->Kind == BinaryKind::SharedLibrary &&
         llvm::none_of(Host.Binaries,
                       [&](const auto &B) { return B->Path == Other.Path; });
}

/// A library has no `main`: whoever uses it may call anything.
void GraphBuilder::addLibraryInterface() {
  const Binary &Own = *Subject.Binaries.front();
  if (Own.Kind == BinaryKind::Executable)
    return;
  for (const Graph::UnitNodes &In :
       ArrayRef(Result.Units).take_front(Own.Units.size()))
    for (auto [S, Id] : llvm::zip(In.Unit->Symbols, In.Nodes))
      if (S.Link != Linkage::Undefined && S.Link != Linkage::Local)
        addMember(Result.WholeProgram, Id);
  for (const ForeignObject &Object : Own.Foreign)
    addMember(Result.WholeProgram, node(NodeKind::Foreign, Object.Name));
}

Expected<Glob> globOf(const Marker &Declared) {
  return Declared.Kind == MarkerKind::File ? Glob::forFile(Declared.Argument)
                                           : Glob::forPaths(Declared.Argument);
}

static std::string placeOf(const Marker &Declared, const Record &Unit) {
  const Symbol &S = Unit.Symbols[Declared.Symbol];
  return Unit.Files[S.File].Path + ":" + std::to_string(S.Line);
}

NodeId GraphBuilder::fileDeclaration(const Glob &Files, StringRef Name,
                                     Hash Scope) {
  size_t Known = Result.Nodes.size();
  NodeId Id = node(NodeKind::Declaration, Name, Scope);
  if (Id == Known)
    Result.FileDeclarations.emplace_back(Id, Files);
  return Id;
}

void GraphBuilder::addMarkers(const Graph::UnitNodes &In) {
  for (const Marker &Declared : In.Unit->Markers) {
    NodeId From = In.Nodes[Declared.Symbol];
    if (Declared.Kind == MarkerKind::CompositionRoot) {
      at(From).IsCompositionRoot = true;
    } else if (Declared.Kind == MarkerKind::Symbol) {
      addSymbolMarker(From, Declared, *In.Unit);
    } else if (Expected<Glob> Files = globOf(Declared)) {
      addEdge(From, fileDeclaration(*Files, Declared.Argument,
                                    hashOf("files") + unsigned(Declared.Kind)));
    } else {
      addEdge(From, Result.escape(Escape::Files));
      Result.Warnings.push_back(
          placeOf(Declared, *In.Unit) + ": bad pattern `" + Declared.Argument +
          "` in a marker: " + toString(Files.takeError()) + ".");
    }
  }
}

void GraphBuilder::addSymbolMarker(NodeId From, const Marker &Declared,
                                   const Record &Unit) {
  size_t Known = Result.Nodes.size();
  NodeId Id = node(NodeKind::Declaration, Declared.Argument);
  addEdge(From, Id);
  if (Id != Known)
    return;
  for (NodeId Other = 0; Other < Known; ++Other)
    if (const Node &N = at(Other); (N.Definition || N.ForeignDefines) &&
                                   refersToSymbol(Declared.Argument, N.Name))
      addMember(Id, Other);
  if (!at(Id).Edges.empty())
    return;
  addEdge(Id, Result.WholeProgram);
  addEdge(Id, Result.escape(Escape::Exports));
  if (Subject.IsUnderTest)
    Result.Warnings.push_back(
        placeOf(Declared, Unit) + ": TIA_DEPENDS_ON(" + Declared.Argument +
        ") names nothing in " + Subject.Path +
        ", so it stands for the whole program. Check the spelling.");
}

void GraphBuilder::addTests() {
  const Framework *Known = frameworkNamed(Subject.Framework);
  std::unique_ptr<RootFinder> Roots =
      Known ? Known->indexRoots(Registrations, Result) : nullptr;
  for (const TestCase &Test : Subject.Tests) {
    NodeId Id = node(NodeKind::Test, Test.Name, Test.IsWholeEntry);
    Result.Tests.push_back(Id);
    TestRoots Own =
        Roots && !Test.IsWholeEntry ? Roots->find(Test.Name) : TestRoots();
    define(Id, Own.Context);
    for (NodeId Root : Own.Nodes)
      addMember(Id, Root);
    addMember(Id, Own.Nodes.empty() ? Result.WholeProgram : Result.StartUp);
    for (const Dependency &Declared : Around.Config.Depends)
      if (anyMatches(Declared.Tests, Test.Name))
        for (const Pattern &Files : Declared.Files)
          addEdge(Id, fileDeclaration(Files, Files.text(), hashOf("settings")));
  }
}

void GraphBuilder::markCompositionRoots() {
  for (const Pattern &Names : Around.Config.CompositionRoots)
    for (Node &N : Result.Nodes)
      if (N.Definition && N.Definition->Kind == SymbolKind::Function &&
          namesSymbol(Names, N.Name))
        N.IsCompositionRoot = true;
}

} // namespace tia
