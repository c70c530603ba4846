#include "selector/select/TracedCode.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/SymbolNames.h"

namespace tia {

TracedCode::TracedCode(const Graph &Code, const Settings &Config)
    : Code(Code), Reach(Code), Config(Config), Roles(Code.size()),
      Shares(Code.size()) {
  Code.forEachNode([&](NodeId Id) {
    Node N = Code[Id];
    if (N.defines(SymbolKind::Function) && !N.File.empty() &&
        !N.File.starts_with("/") && !N.Named.has(Trait::InFramework)) {
      Roles[Id] = Role::Probed;
      Functions[N.File].emplace(functionId(N.name()), Id);
      if (N.ForeignDefines)
        AlsoForeign.push_back(Id);
    }
    // That the project starts to use a function of the standard library, of
    // which libgtest.a has a copy too, should not make every trace stale.
    if (N.Kind == NodeKind::Foreign ? isRuntimeLibrary(N.Text)
                                    : N.ForeignDefines && N.File.empty() &&
                                          (!N.IsDefined || !N.Copies.empty()) &&
                                          isOfStandardLibrary(N.name()))
      Roles[Id] = Role::Runtime;
  });
}

ArrayRef<NodeId> TracedCode::nodesOf(const FunctionSet &Set) {
  auto [Known, IsNew] = Sets.try_emplace(&Set);
  if (auto InFile = Functions.find(Set.File);
      IsNew && InFile != Functions.end())
    for (FunctionId Function : Set.Functions)
      llvm::append_range(Known->second,
                         llvm::make_second_range(llvm::make_range(
                             InFile->second.equal_range(Function))));
  return Known->second;
}

const TracedCode::Share &TracedCode::shareOf(NodeId Id) {
  Share &Own = Shares[Id];
  if (std::exchange(Own.IsKnown, true))
    return Own;
  Node N = Code[Id];
  // A name without a definition is part of the hash of whoever mentions it.
  if ((!N.IsDefined && (N.ForeignDefines || !N.Definitions)) ||
      (N.IsDefined && llvm::any_of(Config.IgnoreSymbols, [&](const Glob &G) {
         return namesSymbol(G, N.name());
       })))
    return Own;
  // Equal copies of a `static inline` function count once.
  Own.Value = combine(N.IsLocal ? N.LocalName : N.Key, N.Definitions);
  for (Hash Copy : N.Copies)
    Own.Value = combine(Own.Value, Copy);
  if (N.IsDefined)
    Own.Value = combine(Own.Value, hashOf(N.Unit->Options));
  Own.Value = Own.Value >> 1 | 1;
  Own.IsHashable = !N.Unhashable;
  return Own;
}

std::vector<Hash> TracedCode::sumReached(std::vector<TraceDigest> &Digests) {
  llvm::DenseMap<Hash, Spread::Mask> Distinct;
  Spread::Mask Unhashable = 0;
  for (NodeId Id : Reach.reached())
    if (const Share &Own = shareOf(Id); Own.Value) {
      Distinct[Own.Value] |= Reach.at(Id);
      Unhashable |= Own.IsHashable ? 0 : Reach.at(Id);
    }
  std::vector<Hash> Sums(Digests.size());
  for (auto [Value, Tests] : Distinct)
    Spread::forEachBit(Tests,
                       [&, Own = Value](size_t Bit) { Sums[Bit] += Own; });
  for (auto [Position, Digest] : llvm::enumerate(Digests))
    Digest.IsHashable = !(Unhashable & Spread::bit(Position));
  return Sums;
}

std::vector<TraceDigest> TracedCode::digests(ArrayRef<NodeId> Roots,
                                             ArrayRef<const Trace *> Traces) {
  Reach.clear();
  for (auto [Position, Root, Entry] : llvm::enumerate(Roots, Traces)) {
    Reach.add(Root, Spread::bit(Position));
    for (const FunctionSet *Set : Entry->Entered)
      for (NodeId Id : nodesOf(*Set))
        Reach.add(Id, Spread::bit(Position));
  }
  std::vector<TraceDigest> Digests(Traces.size());
  Reach.run([&](NodeId Id) { return Spread::allIf(Roles[Id] == Role::Other); });
  for (auto [Position, Sum] : llvm::enumerate(sumReached(Digests)))
    Digests[Position].Portable = Sum;
  Reach.run([&](NodeId Id) { return Spread::allIf(!isProbed(Id)); });
  for (auto [Position, Sum] : llvm::enumerate(sumReached(Digests)))
    Digests[Position].Local = Sum;
  // A function that was not entered counts by its name. Otherwise a new fake of
  // `time`, which the trace could not have seen, would pass for one of them.
  for (auto [Id, Tests] : Reach.refused())
    if (const Part &Border = Code.firstPart(Id); !Border.IsLocal)
      Spread::forEachBit(
          Tests, [&](size_t Bit) { Digests[Bit].Portable += Border.Key; });
  return Digests;
}

std::vector<TracedCode::Sightings>
TracedCode::probesByNode(ArrayRef<const ProbesByUnit *> Runs) {
  if (Sites.empty())
    for (const Graph::Level &In : Code.levels())
      for (const Layer::UnitScope &Unit : In.Content->Units) {
        Outline Shape = Unit.Unit->Symbols.outline();
        std::vector<Site> &Own = Sites.emplace_back(Unit.Unit->Key, 0).second;
        for (auto [Index, Id] : llvm::enumerate(Code.idsOf(Unit, Shape)))
          if (Shape.Symbols[Index].Link != Linkage::Undefined && isProbed(Id))
            Own.push_back({static_cast<SymbolIndex>(Index), Id});
      }
  std::vector<Sightings> States(Code.size());
  for (NodeId Id : AlsoForeign)
    States[Id].Unwatched = Spread::allIf(true);
  for (const auto &[Key, Own] : Sites)
    for (auto [Position, Units] : llvm::enumerate(Runs)) {
      auto Loaded = Units->find(Key);
      ArrayRef<Probe> Bytes =
          Loaded == Units->end() ? ArrayRef<Probe>() : ArrayRef(Loaded->second);
      for (auto [Index, Id] : Own)
        if (Probe State = Index < Bytes.size() ? Bytes[Index] : Probe::Missing;
            State != Probe::Waiting)
          (State == Probe::Entered ? States[Id].Entered
                                   : States[Id].Unwatched) |=
              Spread::bit(Position);
    }
  return States;
}

void TracedCode::observe(ArrayRef<NodeId> Roots,
                         ArrayRef<const ProbesByUnit *> Runs,
                         llvm::MutableArrayRef<EnteredFunctions> Entered) {
  std::vector<Sightings> States = probesByNode(Runs);
  // Each process also registers all the other tests. The static graph knows
  // that this does not concern its root.
  Reach.runFrom(Roots);
  std::vector<std::pair<NodeId, Spread::Mask>> Starts;
  for (auto [Position, Root] : llvm::enumerate(Roots))
    Starts.emplace_back(Root, Spread::bit(Position));
  for (NodeId Id : Reach.reached())
    if (Spread::Mask Tests = Reach.at(Id) & States[Id].Entered)
      Starts.emplace_back(Id, Tests);
  Reach.clear();
  for (auto [Id, Tests] : Starts)
    Reach.add(Id, Tests);
  Reach.run([&](NodeId Id) {
    return Spread::allIf(!isProbed(Id)) | States[Id].Entered |
           States[Id].Unwatched;
  });
  for (NodeId Id : Reach.reached())
    if (isProbed(Id)) {
      Node N = Code[Id];
      FunctionId Function = functionId(N.name());
      Spread::forEachBit(Reach.at(Id), [&](size_t Bit) {
        Entered[Bit][N.File].try_emplace(Function, N.name());
      });
    }
}

} // namespace tia
