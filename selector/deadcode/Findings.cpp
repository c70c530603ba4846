#include "selector/deadcode/Findings.h"
#include "selector/deadcode/Known.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/IntEqClasses.h"

namespace tia::dead {
namespace {

class FindingCollector {
public:
  FindingCollector(const Analysis &Done, const KnownSet &Known)
      : Done(Done), G(Done.Graph), Known(Known), Together(G.Entities.size()) {}

  std::vector<Group> run() {
    std::vector<bool> IsProduction = productionFiles();
    for (VertexId Id = 0; Id < G.Entities.size(); ++Id) {
      const MergedEntity &E = G.Entities[Id];
      Reach Level = Done.Marks[Id].Level;
      if (E.isDefined() &&
          (Level == Reach::None ||
           (Level == Reach::Tests && IsProduction[E.Extents.front().File])))
        add(Id, Level == Reach::None ? Standing::Dead : Standing::TestOnly);
    }
    for (auto &[Id, F] : Found) {
      F.IsNested = isNested(Id, F);
      joinWithUsed(Id, F);
    }
    markDeadFiles();
    countLines();
    return sortedGroups();
  }

private:
  /// Those that a product or a library is made from. Of the others it is no
  /// news that only tests use them.
  std::vector<bool> productionFiles() const {
    std::vector<bool> Result(G.Files.size());
    for (const Artifact &Built : Done.Builds.Artifacts)
      if (Built.Role != Purpose::Test && !looksLikeTest(Built.Content->Path))
        for (const auto &Unit : Built.Content->Units)
          if (Unit->Registrations.empty() || Built.Role == Purpose::Product)
            for (const SourceFile &File : Unit->Files)
              Result[G.FileIndices.lookup(File.Path)] = true;
    for (auto [Index, File] : llvm::enumerate(G.Files))
      if (!File.IsOwn || looksLikeTest(File.Path) ||
          !Done.Filter.allows(File.Path))
        Result[Index] = false;
    return Result;
  }

  void add(VertexId Id, Standing Status) {
    const MergedEntity &E = G.Entities[Id];
    Finding &F = Found[Id] = {E.Name, E.Kind, Status};
    F.Id = Id;
    for (const Extent &Place : E.Extents) {
      F.Passages.push_back({G.Files[Place.File].Path, Place.Line,
                            Place.FirstLine, Place.LastLine});
      F.Lines += Place.LastLine - Place.FirstLine + 1;
    }
    F.IsKnown = Known.contains(knownLine(F));
  }

  /// The finding for Id, if it has one with this status.
  const Finding *peer(VertexId Id, Standing Status) const {
    const auto *It = G.isEntity(Id) ? Found.find(Id) : Found.end();
    return It != Found.end() && It->second.Status == Status ? &It->second
                                                            : nullptr;
  }

  bool isNested(VertexId Id, const Finding &F) const {
    const Finding *Class = peer(G.Entities[Id].Parent, F.Status);
    if (!Class || Class->IsKnown != F.IsKnown)
      return false;
    const Passage &Outer = Class->definition(), &Inner = F.definition();
    return F.Kind != EntityKind::Function && Outer.File == Inner.File &&
           Outer.FirstLine <= Inner.FirstLine &&
           Inner.LastLine <= Outer.LastLine;
  }

  void joinWithUsed(VertexId Id, const Finding &F) {
    auto Join = [&](VertexId Used) {
      if (peer(Used, F.Status))
        Together.join(Id, Used);
    };
    for (VertexId Used : G.Vertices[Id].Needs) {
      Join(Used);
      if (G.Vertices[Used].Kind != VertexKind::Word)
        continue;
      // Whoever really uses a member of a dead class is joined to the class.
      for (VertexId Meant : G.Vertices[Used].MayNeed)
        if (!peer(G.Entities[Meant].Parent, F.Status))
          Join(Meant);
    }
  }

  void keepFilesThatIncludeLiveCode(std::vector<bool> &IsDead) const {
    for (const auto &[Unit, Own] : G.Units) {
      uint32_t Main = G.FileIndices.lookup(Unit->mainFile());
      for (auto [Link, Id] : llvm::zip(Own.Links, Own.Symbols))
        if ((Link == Linkage::Strong || Link == Linkage::Weak) &&
            Done.Marks[Id].Level != Reach::None)
          IsDead[Main] = false;
      // Live code may rely on what a header includes.
      for (const SourceFile &Read : Unit->Files)
        if (uint32_t File = G.FileIndices.lookup(Read.Path);
            !IsDead[Main] && G.Files[File].HasIncludes)
          IsDead[File] = false;
    }
  }

  void markDeadFiles() {
    std::vector<bool> IsDead;
    IsDead.reserve(G.Files.size());
    for (const CodeFile &File : G.Files)
      IsDead.push_back(File.IsPlain);
    for (auto [Id, E] : llvm::enumerate(G.Entities)) {
      const Finding *F = peer(Id, Standing::Dead);
      // A source file's own prototypes go with it; a header's may be in use.
      for (const Extent &Place : E.Extents)
        if (F ? F->IsKnown
              : Done.Marks[Id].Level != Reach::None &&
                    (Place.IsDefinition ||
                     !isSourceFile(G.Files[Place.File].Path)))
          IsDead[Place.File] = false;
    }
    keepFilesThatIncludeLiveCode(IsDead);
    std::vector<VertexId> FirstIn(G.Files.size(), NoVertex);
    for (auto &[Id, F] : Found) {
      uint32_t File = G.Entities[Id].Extents.front().File;
      F.IsInDeadFile = IsDead[File];
      if (F.IsInDeadFile)
        FirstIn[File] =
            Together.join(FirstIn[File] == NoVertex ? Id : FirstIn[File], Id);
    }
  }

  void countLines() {
    std::vector<std::pair<VertexId, Finding *>> Order;
    for (auto &[Id, F] : Found)
      Order.emplace_back(Id, &F);
    llvm::sort(Order, [](const auto &A, const auto &B) {
      auto Rank = [](VertexId Id, const Finding &F) {
        return std::tuple(F.IsKnown, F.Status, F.IsNested,
                          F.Kind != EntityKind::Type, Id);
      };
      return Rank(A.first, *A.second) < Rank(B.first, *B.second);
    });
    llvm::DenseSet<std::pair<uint32_t, uint32_t>> Counted;
    for (auto [Id, F] : Order)
      for (const Extent &Place : G.Entities[Id].Extents)
        for (uint64_t Line = Place.FirstLine; Line <= Place.LastLine; ++Line)
          F->OwnLines += Counted.insert({Place.File, Line}).second;
  }

  std::vector<Group> sortedGroups() {
    llvm::MapVector<unsigned, Group> ByLeader;
    for (auto &[Id, F] : Found)
      ByLeader[Together.findLeader(Id)].push_back(std::move(F));
    auto Position = [](const Finding &F) {
      return std::tie(F.definition().File, F.definition().Line, F.IsNested,
                      F.Name);
    };
    std::vector<std::pair<int64_t, Group>> Sized;
    for (Group &Members : llvm::make_second_range(ByLeader)) {
      llvm::sort(Members, [&](const Finding &A, const Finding &B) {
        return Position(A) < Position(B);
      });
      int64_t Size = 0;
      for (const Finding &F : Members)
        Size += F.IsKnown ? 0 : F.OwnLines;
      Sized.emplace_back(Size, std::move(Members));
    }
    llvm::sort(Sized, [&](const auto &A, const auto &B) {
      const Finding &X = A.second.front(), &Y = B.second.front();
      return std::tuple(X.Status, -A.first, Position(X)) <
             std::tuple(Y.Status, -B.first, Position(Y));
    });
    std::vector<Group> Groups;
    for (Group &Members : llvm::make_second_range(Sized))
      Groups.push_back(std::move(Members));
    return Groups;
  }

  const Analysis &Done;
  const UseGraph &G;
  const KnownSet &Known;
  llvm::MapVector<VertexId, Finding> Found;
  llvm::IntEqClasses Together;
};

} // namespace

Report collectFindings(const Analysis &Done, const KnownSet &Known) {
  Report Result{{}, Done.Starts.Notes};
  if (Done.Starts.HasProduct)
    Result.Groups = FindingCollector(Done, Known).run();
  else
    Result.Notes.emplace_back(NoRootNote);
  return Result;
}

StringRef nameOf(Standing Status) {
  return Status == Standing::Dead ? "dead" : "test-only";
}

StringRef nameOf(EntityKind Kind) {
  constexpr StringRef Names[] = {"function", "method", "variable", "type"};
  return Names[static_cast<size_t>(Kind)];
}

} // namespace tia::dead
