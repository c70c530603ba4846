#include "selector/select/Leaves.h"
#include "selector/graph/Escapes.h"

namespace tia {

Leaf makeLeaf(LeafKind Kind, StringRef Name, ArrayRef<Hash> Content) {
  llvm::SmallVector<Hash> Words = {static_cast<Hash>(Kind), hashOf(Name)};
  llvm::append_range(Words, Content);
  return {.Kind = Kind, .Name = Name, .Value = Digest::of(Words)};
}

CodeLeaves::CodeLeaves(const Program &Subject, const ProgramGraph &Code)
    : Code(Code), Walker(Code, bypassSharedCopies(Subject)) {}

/// libgtest.a has its own std::vector<int>::size, and start-up reaches it. That
/// the project starts or stops using that function too must change nothing. So
/// a runtime or a framework, which knows none of the project's types, leads
/// past the project's copies of what the system's headers define.
EdgeOverrides CodeLeaves::bypassSharedCopies(const Program &Subject) {
  EdgeOverrides Overrides;
  for (const auto &B : Subject.Binaries)
    for (const ForeignObject &Object : B->Foreign) {
      NodeId Id = Code.find(nodeKey(NodeKind::Foreign, hashOf(Object.Name)));
      if (canEscape(Object) || Overrides.contains(Id))
        continue;
      std::vector<Edge> &Edges = Overrides[Id];
      Hash &Bound = Bindings[Id];
      for (Edge Own : Code.edges(Id)) {
        const Node &N = Code[Own.To];
        if (!N.ForeignDefines || N.IsDefinedOutOfLine || N.File != NoIndex) {
          Edges.push_back(Own);
          continue;
        }
        if (!N.IsIgnored)
          Bound += combine(N.Key, N.hashOfDefinitions());
        for (Edge Next : Code.edges(Own.To))
          if (Next.To != Id &&
              (!N.IsDefined || Code[Next.To].Kind == NodeKind::Foreign))
            Edges.push_back(Next);
      }
    }
  return Overrides;
}

Leaf CodeLeaves::leafOf(NodeId Id, Walk::Mask Tests) const {
  const NodeSummary &N = Code.summary(Id);
  Leaf Own{.IsHashable = !N.Unhashable,
           .Id = Id,
           .Value = N.Content,
           .Tests = Tests};
  if (N.Kind == NodeKind::Foreign)
    Own.Value =
        Digest::of({N.Content.Low, N.Content.High, Bindings.lookup(Id)});
  return Own;
}

/// A new unit brings its own copy of each `static inline` function in the
/// headers, and old inline functions then mention those too. So the locals of
/// one name are one leaf for a test that reaches only equal ones. If it reaches
/// different ones, it matters which unit has which.
void CodeLeaves::collectLocals(const Walk::Marks &Locals,
                               std::vector<Leaf> &Leaves) const {
  struct Version {
    Hash Definition;
    NodeId Example;
    Walk::Mask Tests;
  };
  struct Name {
    llvm::SmallVector<Version, 1> Versions;
    Walk::Mask Any = 0, Mixed = 0;
  };
  llvm::DenseMap<Hash, Name> Names(Locals.size());
  for (auto [Id, Tests] : Locals) {
    auto &Versions = Names[Code[Id].LocalName >> 1].Versions;
    Hash Definition = Code[Id].hashOfDefinitions();
    auto *Known = std::ranges::find(Versions, Definition, &Version::Definition);
    if (Known == Versions.end())
      Versions.push_back({Definition, Id, Tests});
    else
      Known->Tests |= Tests;
  }
  bool IsAnyMixed = false;
  for (auto &[Key, Own] : Names) {
    for (const Version &Each : Own.Versions) {
      Own.Mixed |= Own.Any & Each.Tests;
      Own.Any |= Each.Tests;
    }
    IsAnyMixed |= Own.Mixed != 0;
    for (auto [Definition, Example, Tests] : Own.Versions)
      if (Tests & ~Own.Mixed)
        Leaves.push_back(
            {.Id = Example,
             .Value = Digest::of(
                 {static_cast<Hash>(LeafKind::Code), Key, Definition}),
             .Tests = Tests & ~Own.Mixed});
  }
  if (IsAnyMixed)
    for (auto [Id, Tests] : Locals)
      if (Walk::Mask Mixed = Tests & Names[Code[Id].LocalName >> 1].Mixed)
        Leaves.push_back(leafOf(Id, Mixed));
}

void CodeLeaves::collect(const Walk::Marks &Reached,
                         std::vector<Leaf> &Leaves) const {
  Leaves.reserve(Leaves.size() + Reached.size() + Walk::Width);
  Walk::Marks Locals;
  Walk::Mask UseCopies = 0;
  for (auto [Id, Tests] : Reached) {
    const NodeSummary &N = Code.summary(Id);
    if (!N.Counts)
      continue;
    UseCopies |= N.IsInline ? Tests : 0;
    if (N.IsPlainLocal)
      Locals.emplace_back(Id, Tests);
    else
      Leaves.push_back(leafOf(Id, Tests));
  }
  collectLocals(Locals, Leaves);

  // Which units have a copy of an inline function changes with most edits, so
  // it counts with the options of all units that have any.
  std::set<Hash> Options;
  for (const ProgramGraph::Piece &In : Code.Pieces)
    Options.insert(In.Content->InlineOptions.begin(),
                   In.Content->InlineOptions.end());
  if (UseCopies)
    for (Hash Own : Options)
      Leaves.emplace_back(makeLeaf(LeafKind::InlineOptions, "", Own)).Tests =
          UseCopies;
}

} // namespace tia
