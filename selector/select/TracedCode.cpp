#include "selector/select/TracedCode.h"
#include "selector/graph/Escapes.h"
#include "selector/select/AssertionLines.h"

namespace tia {

TracedCode::TracedCode(const ProgramGraph &Code)
    : Code(Code), Reach(Code), Roles(Code.size()), Shares(Code.size()) {
  for (NodeId Id = 0; Id < Code.size(); ++Id) {
    const Node &N = Code[Id];
    if (N.defines(SymbolKind::Function) && !N.file().empty() &&
        !N.file().starts_with("/") && !N.Named.has(Trait::InFramework)) {
      Roles[Id] = Role::Probed;
      Functions[N.file()].emplace(functionId(N.name()), Id);
      if (N.ForeignDefines)
        AlsoForeign.push_back(Id);
    }
    // That the project starts to use a function of the standard library, of
    // which libgtest.a has a copy too, should not make every trace stale.
    if (N.Kind == NodeKind::Foreign ? isRuntimeLibrary(N.Text)
                                    : N.ForeignDefines && N.file().empty() &&
                                          (!N.IsDefined || !N.Copies.empty()) &&
                                          isOfStandardLibrary(N.name()))
      Roles[Id] = Role::Runtime;
  }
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
  const Node &N = Code[Id];
  // A name without a definition is part of the hash of whoever mentions it.
  if ((!N.IsDefined && (N.ForeignDefines || N.Definitions.empty())) ||
      N.IsIgnored)
    return Own;
  // Equal copies of a `static inline` function count once.
  Own.Value = combine(N.IsLocal ? N.LocalName : N.Key, N.hashOfDefinitions());
  for (Hash Copy : N.Copies)
    Own.Value = combine(Own.Value, Copy);
  if (N.IsDefined)
    Own.Value = combine(Own.Value, N.Unit->Options);
  Own.Value = Own.Value >> 1 | 1;
  Own.IsHashable = !N.Unhashable;
  return Own;
}

std::vector<Hash> TracedCode::sumReached(std::vector<TraceDigest> &Digests) {
  llvm::DenseMap<Hash, Walk::Mask> Distinct;
  Walk::Mask Unhashable = 0;
  // By the name of a local, the traces with any version of it, and with
  // several.
  llvm::DenseMap<Hash, std::pair<Walk::Mask, Walk::Mask>> Versions;
  Walk::Marks Locals;
  for (auto [Id, Tests] : Reach.reached()) {
    const Share &Own = shareOf(Id);
    if (!Own.Value)
      continue;
    Walk::Mask &Known = Distinct[Own.Value];
    if (const Node &N = Code[Id]; N.IsLocal && !N.IsEntryPoint) {
      auto &[Any, Several] = Versions[N.LocalName >> 1];
      Several |= Any & Tests & ~Known;
      Any |= Tests;
      Locals.emplace_back(Id, Tests);
    }
    Known |= Tests;
    Unhashable |= Own.IsHashable ? 0 : Tests;
  }
  // Two units may swap their `static int helper()`, so it then matters which
  // has which.
  for (auto [Id, Tests] : Locals)
    if (Walk::Mask Mixed = Tests & Versions[Code[Id].LocalName >> 1].second)
      Distinct[combine(Code[Id].Key, shareOf(Id).Value) >> 1] |= Mixed;
  std::vector<Hash> Sums(Digests.size());
  for (auto [Value, Tests] : Distinct)
    Walk::forEachBit(Tests, [&, Own = Value](size_t Bit) { Sums[Bit] += Own; });
  for (auto [Position, Digest] : llvm::enumerate(Digests))
    Digest.IsHashable = !(Unhashable & Walk::bit(Position));
  return Sums;
}

std::vector<TraceDigest> TracedCode::digests(ArrayRef<NodeId> Roots,
                                             ArrayRef<const Trace *> Traces,
                                             Walk::Mask ReadMessages) {
  Reach.clear();
  for (auto [Position, Root, Entry] : llvm::enumerate(Roots, Traces)) {
    Reach.add(Root, Walk::bit(Position));
    for (const FunctionSet *Set : Entry->Entered)
      for (NodeId Id : nodesOf(*Set))
        Reach.add(Id, Walk::bit(Position));
  }
  std::vector<TraceDigest> Digests(Traces.size());
  Reach.run([&](NodeId Id) { return Walk::allIf(Roles[Id] == Role::Other); });
  for (auto [Position, Sum] : llvm::enumerate(sumReached(Digests)))
    Digests[Position].Portable = Sum;
  Reach.run([&](NodeId Id) { return Walk::allIf(!isProbed(Id)); });
  for (auto [Position, Sum] : llvm::enumerate(sumReached(Digests)))
    Digests[Position].Local = Sum;
  for (const Leaf &Own : assertionLeaves(Code, Reach.reached(), ReadMessages))
    Walk::forEachBit(Own.Tests,
                     [&](size_t Bit) { Digests[Bit].Local += Own.Value.Low; });
  // A function that was not entered counts by its name. Otherwise a new fake of
  // `time`, which the trace could not have seen, would pass for one of them.
  for (auto [Id, Tests] : Reach.refused())
    if (const Node &Border = Code[Id]; !Border.IsLocal)
      Walk::forEachBit(
          Tests, [&](size_t Bit) { Digests[Bit].Portable += Border.Key; });
  return Digests;
}

std::vector<TracedCode::Sightings>
TracedCode::probesByNode(ArrayRef<const ProbesByUnit *> Runs) {
  if (Sites.empty())
    for (const LinkedUnit *Unit : Code.Units) {
      std::vector<Site> &Own = Sites.emplace_back(Unit->Content->Key, 0).second;
      Code.forEachDefinition(
          *Unit, [&](SymbolIndex Index, const SymbolOutline &, NodeId Id) {
            if (isProbed(Id))
              Own.push_back({Index, Id});
          });
    }
  std::vector<Sightings> States(Code.size());
  for (NodeId Id : AlsoForeign)
    States[Id].Unwatched = Walk::allIf(true);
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
              Walk::bit(Position);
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
  std::vector<std::pair<NodeId, Walk::Mask>> Starts;
  for (auto [Position, Root] : llvm::enumerate(Roots))
    Starts.emplace_back(Root, Walk::bit(Position));
  for (auto [Id, Reaching] : Reach.reached())
    if (Walk::Mask Tests = Reaching & States[Id].Entered)
      Starts.emplace_back(Id, Tests);
  Reach.clear();
  for (auto [Id, Tests] : Starts)
    Reach.add(Id, Tests);
  Reach.run([&](NodeId Id) {
    return Walk::allIf(!isProbed(Id)) | States[Id].Entered |
           States[Id].Unwatched;
  });
  for (auto [Id, Tests] : Reach.reached())
    if (isProbed(Id)) {
      const Node &N = Code[Id];
      FunctionId Function = functionId(N.name());
      Walk::forEachBit(Tests, [&](size_t Bit) {
        Entered[Bit][N.file()].try_emplace(Function, N.name());
      });
    }
}

} // namespace tia
