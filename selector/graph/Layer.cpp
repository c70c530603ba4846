#include "selector/graph/Layer.h"

namespace tia {

void LayerBuilder::reserve(size_t Count) {
  ByKey.reserve(Count);
  Parts.reserve(Count);
  Edges.reserve(4 * Count);
}

PartId LayerBuilder::node(NodeKind Kind, StringRef Name, Hash Scope) {
  PartId Id = part(Kind, nodeKey(Kind, hashOf(Name), Scope));
  if (at(Id).Index == NoIndex) {
    at(Id).Index = Result.Texts.size();
    Result.Texts.push_back(Name);
  }
  return Id;
}

PartId LayerBuilder::symbol(StringRef Name) {
  PartId Id = node(NodeKind::Symbol, Name);
  at(Id).Named = traitsOf(Name);
  return Id;
}

PartId LayerBuilder::escape(Escape Kind) {
  constexpr StringRef Names[] = {"a call that opens or looks for files",
                                 "a call that starts programs", "dlopen",
                                 "dlsym"};
  return node(NodeKind::Escape, Names[static_cast<int>(Kind)]);
}

PartId LayerBuilder::slot(SlotCode Slot) {
  PartId Id = part(NodeKind::Slot, nodeKey(NodeKind::Slot, Slot));
  if (std::exchange(at(Id).Index, Slot) == NoIndex)
    Result.Slots.push_back(Id);
  return Id;
}

PartId LayerBuilder::fileDeclaration(const Glob &Files, StringRef Name,
                                     Hash Scope) {
  size_t Known = Parts.size();
  PartId Id = node(NodeKind::Declaration, Name, Scope);
  if (Id == Known)
    Result.FileDeclarations.emplace_back(Id, Files);
  return Id;
}

void LayerBuilder::define(PartId Id, Hash Definition) {
  at(Id).Definitions = combine(at(Id).Definitions, Definition);
}

void LayerBuilder::addMember(PartId From, PartId To, Hash Detail) {
  addEdge(From, To);
  define(From, combine(at(To).Key, Detail));
}

Layer LayerBuilder::finish() && {
  size_t Count = Parts.size();
  Result.Parts = SharedArray<Part>::of(std::move(Parts));
  auto From = [](auto Edge) { return Edge.first; };
  Result.Edges.assign(Count, Edges, From,
                      [](auto Edge) { return Edge.second; });
  Result.Users.assign(
      Count, Edges, [](auto Edge) { return Edge.second & ~Layer::AddressOnly; },
      From);
  return std::move(Result);
}

Expected<Glob> globOf(const Marker &Declared) {
  return Declared.Kind == MarkerKind::File ? Glob::forFile(Declared.Argument)
                                           : Glob::forPaths(Declared.Argument);
}

Hash scopeOf(const Marker &Declared) {
  return hashOf("files") + static_cast<Hash>(Declared.Kind);
}

std::string placeOf(const Marker &Declared, const Record &Unit) {
  const Symbol &S = Unit.Symbols[Declared.Symbol];
  return Unit.Files[S.File].Path + ":" + std::to_string(S.Line);
}

} // namespace tia
