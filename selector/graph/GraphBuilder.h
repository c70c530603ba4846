// The inside of buildGraph. GraphBuilder.cpp adds the code, in link order;
// GraphRoots.cpp adds what leads into it.
#ifndef TIA_SELECTOR_GRAPH_GRAPHBUILDER_H
#define TIA_SELECTOR_GRAPH_GRAPHBUILDER_H

#include "selector/frameworks/Framework.h"
#include "selector/graph/Graph.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

namespace tia {

class GraphBuilder {
public:
  GraphBuilder(const Program &Subject, const Surroundings &Around)
      : Subject(Subject), Around(Around) {}
  Graph build() &&;

private:
  /// Scope tells apart nodes of one kind and name.
  static Hash keyOf(NodeKind Kind, StringRef Name, Hash Scope);
  NodeId node(NodeKind Kind, StringRef Name, Hash Scope = 0);
  NodeId symbol(StringRef Name) { return node(NodeKind::Symbol, Name); }
  Node &at(NodeId Id) { return Result.Nodes[Id]; }
  void addEdge(NodeId From, NodeId To) { at(From).Edges.push_back(To); }
  void define(NodeId Id, Hash Definition);
  /// Adds an edge whose presence and position are part of From's hash.
  void addMember(NodeId From, NodeId To, Hash Detail = 0);

  void addBinary(const Binary &B);
  void addUnit(const Record &Unit, const Binary &B);
  void addDefinition(const Symbol &S, NodeId Id, const Graph::UnitNodes &In,
                     Hash Context);
  Hash hashOfDefinition(const Symbol &S, const Record &Unit) const;
  void addUnitEscapes(const Graph::UnitNodes &In);
  void addSideEffects(NodeId Caller, Escape Kind);
  NodeId moduleCallbacks() {
    return node(NodeKind::Escape, "what the build's modules import");
  }
  void addForeign(const ForeignObject &Object);
  void addLink(const Binary &B);

  void addSections();
  void addRunTimeLookups();
  void addLibraryInterface();
  void addMarkers(const Graph::UnitNodes &In);
  void addSymbolMarker(NodeId From, const Marker &Declared, const Record &Unit);
  NodeId fileDeclaration(const Glob &Files, StringRef Name, Hash Scope);
  void addTests();
  void markCompositionRoots();

  const Program &Subject;
  const Surroundings &Around;
  Graph Result;
  bool LoadsModules = false;
  llvm::DenseSet<Hash> UnitKeys;
  llvm::DenseSet<NodeId> Initializers;
  std::vector<TestRoot> Registrations;
  llvm::MapVector<StringRef, std::vector<NodeId>> Sections;
};

} // namespace tia

#endif
