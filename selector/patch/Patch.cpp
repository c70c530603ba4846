#include "selector/patch/Patch.h"
#include "selector/patch/CMakeScript.h"
#include "selector/patch/Tidy.h"
#include "selector/patch/Unused.h"
#include "selector/patch/WholeFiles.h"
#include "support/Files.h"

namespace tia::dead {
namespace {

class PatchPlanner {
public:
  PatchPlanner(const Analysis &Done, const Report &Found)
      : Done(Done), G(Done.Graph), Project(Done), Unused(G, Project, Plan),
        Contents(G.Files.size()), IsVisited(G.Vertices.size()) {
    for (const Group &Members : Found.Groups)
      for (const Finding &F : Members)
        if (F.Status == Standing::Dead)
          Dead.push_back(&F);
  }

  Patch run() {
    begin();
    WholeFiles Files(G, Project, Plan, Mentions);
    for (const Finding *F : Dead)
      if (F->IsKnown)
        keepNeedsOf(F->Id);
    spare({});
    std::vector<Spared> LastUsers;
    for (VertexId Id = 0; Id < G.Entities.size(); ++Id)
      llvm::append_range(LastUsers, Unused.lastUsersOf(Id));
    spare(LastUsers);
    do {
      HasChanged = false;
      spareFiles([&](uint32_t File) {
        return Files.whyKeep(File, !llvm::all_of(Contents[File], [&](Part P) {
                               return goes(P.first);
                             }));
      });
      spareUncut();
      // These look at what is left, so that should be settled.
      if (!HasChanged)
        spareFiles([&](uint32_t File) { return Files.whyListNeeds(File); });
      if (!HasChanged)
        spare(Unused.lastUsersInText());
      if (!HasChanged)
        spareEmptyUnits();
    } while (HasChanged);
    return result(Files);
  }

private:
  /// An entity, and the index of one of its extents.
  using Part = std::pair<VertexId, size_t>;

  const Extent &extentOf(Part P) const {
    return G.Entities[P.first].Extents[P.second];
  }

  /// A dead class takes along the members that it only declares.
  bool goes(VertexId Id) const {
    const MergedEntity &E = G.Entities[Id];
    return Plan.Goes[Id] ||
           (!E.isDefined() && E.Parent != NoVertex && Plan.Goes[E.Parent]);
  }

  /// Prototypes and `class Other;` are no reason to keep a file.
  bool losesAll(uint32_t File) const {
    return llvm::any_of(Contents[File],
                        [&](Part P) { return goes(P.first); }) &&
           llvm::all_of(Contents[File], [&](Part P) {
             return goes(P.first) ||
                    (!extentOf(P).IsDefinition &&
                     (isSourceFile(G.Files[File].Path) ||
                      G.Entities[P.first].Kind == EntityKind::Type));
           });
  }

  void begin() {
    Plan.Goes.resize(G.Entities.size());
    for (const Finding *F : Dead) {
      if (F->IsKnown)
        continue;
      Plan.Goes[F->Id] = true;
      for (const Extent &Place : G.Entities[F->Id].Extents)
        Plan.Cuts[F->Id].push_back(findCut(Project, G, F->Id, Place));
    }
    for (auto [Id, E] : llvm::enumerate(G.Entities)) {
      for (auto [Index, Place] : llvm::enumerate(E.Extents))
        Contents[Place.File].emplace_back(Id, Index);
      if (E.Parent != NoVertex && Plan.Goes[Id] && Plan.Goes[E.Parent])
        Children[E.Parent].push_back(Id);
    }
    std::vector<StringRef> Wanted;
    for (auto [Index, File] : llvm::enumerate(G.Files)) {
      llvm::sort(Contents[Index], [&](Part A, Part B) {
        return std::pair(extentOf(A).Line, A) < std::pair(extentOf(B).Line, B);
      });
      Plan.FileGoes.push_back(File.IsPlain && losesAll(Index) &&
                              !Done.Builds.isPublicHeader(File.Path) &&
                              !Project.whyUntouchable(File.Path));
      if (Plan.FileGoes.back())
        Wanted.push_back(File.Path);
    }
    Mentions = findMentions(Done, Project, Wanted);
  }

  /// With all that they need. Each keeps its own first reason, which says more
  /// than that another needs it.
  void spare(ArrayRef<Spared> Work) {
    for (const auto &[Id, Why] : Work) {
      auto [Known, IsNew] = Reasons.try_emplace(Id, Why);
      if (Hindrance &First = Known->second;
          !IsNew && Why.Kind == Obstacle::LeavesUnused &&
          First.Kind == Why.Kind && First.Subject != Why.Subject &&
          !llvm::is_contained(First.Others, Why.Subject))
        First.Others.push_back(Why.Subject);
    }
    llvm::append_range(Pending, Work);
    while (!Pending.empty()) {
      Spared Next = std::move(Pending.back());
      Pending.pop_back();
      if (!Plan.Goes[Next.Id])
        continue;
      Plan.Goes[Next.Id] = false;
      HasChanged = true;
      Reasons.try_emplace(Next.Id, Next.Why);
      llvm::append_range(Pending, Unused.lastUsersOf(Next.Id));
      keepNeedsOf(Next.Id);
    }
  }

  /// Adds to Pending. A class that stays keeps all its members, so a word need
  /// not wait for one.
  void keepNeedsOf(VertexId User) {
    Hindrance Why{Obstacle::Needed, G.Entities[User].Name};
    for (VertexId Member : Children.lookup(User))
      Pending.push_back({Member, Why});
    std::vector<VertexId> Work = {User};
    auto Visit = [&](VertexId Used) {
      if (G.isEntity(Used) && Plan.Goes[Used]) {
        Pending.push_back({Used, Why});
      } else if (Done.Marks[Used].Level == Reach::None && !IsVisited[Used] &&
                 !(G.isEntity(Used) && G.Entities[Used].isDefined())) {
        IsVisited[Used] = true;
        Work.push_back(Used);
      }
    };
    while (!Work.empty()) {
      const Vertex &Next = G.Vertices[Work.back()];
      Work.pop_back();
      llvm::for_each(Next.Needs, Visit);
      for (VertexId Meant : Next.MayNeed)
        if (VertexId Class = G.Entities[Meant].Parent;
            Class == NoVertex || !Plan.Goes[Class])
          Visit(Meant);
    }
  }

  void
  spareFiles(llvm::function_ref<std::optional<Hindrance>(uint32_t)> WhyKeep) {
    for (uint32_t File = 0; File < G.Files.size(); ++File) {
      if (!Plan.FileGoes[File])
        continue;
      if (losesAll(File)) {
        std::optional<Hindrance> Why = WhyKeep(File);
        if (!Why)
          continue;
        FileReasons[File] = *Why;
      }
      Plan.FileGoes[File] = false;
      HasChanged = true;
    }
  }

  /// Whether the extent lies in the definition of a class that goes.
  bool goesWithClass(VertexId Id, const Extent &Place) const {
    VertexId Class = G.Entities[Id].Parent;
    if (Class == NoVertex || !Plan.Goes[Class])
      return false;
    return llvm::any_of(G.Entities[Class].Extents, [&](const Extent &Outer) {
      return Outer.IsDefinition && Outer.File == Place.File &&
             Outer.FirstLine <= Place.FirstLine &&
             Place.LastLine <= Outer.LastLine;
    });
  }

  std::optional<Obstacle> whyUncut(const Extent &Place, const Cut &Own) {
    if (auto Problem = Project.whyUntouchable(G.Files[Place.File].Path))
      return Problem;
    if (Own.Problem)
      return Own.Problem;
    // The compiler's view guards against a statement that was split wrongly.
    ArrayRef<Part> Parts = Contents[Place.File];
    for (const Part *Next = llvm::partition_point(
             Parts, [&](Part P) { return extentOf(P).Line < Own.Lines.First; });
         Next != Parts.end() && extentOf(*Next).Line <= Own.Lines.Last; ++Next)
      if (!goes(Next->first))
        return Obstacle::SharedLine;
    return std::nullopt;
  }

  /// The cuts that are to be made, so not those in a file or a class that goes.
  void forEachCut(
      llvm::function_ref<void(VertexId, const Extent &, const Cut &)> Visit)
      const {
    for (const auto &[Id, Cuts] : Plan.Cuts)
      for (auto [Place, Own] : llvm::zip(G.Entities[Id].Extents, Cuts))
        if (Plan.Goes[Id] && !Plan.FileGoes[Place.File] &&
            !goesWithClass(Id, Place))
          Visit(Id, Place, Own);
  }

  void spareUncut() {
    std::vector<Spared> Uncut;
    forEachCut([&](VertexId Id, const Extent &Place, const Cut &Own) {
      if (std::optional<Obstacle> Problem = whyUncut(Place, Own))
        Uncut.push_back({Id, {*Problem, G.Files[Place.File].Path, Place.Line}});
    });
    spare(Uncut);
  }

  /// With `-pedantic`, a unit in C must declare something.
  void spareEmptyUnits() {
    auto Declares = [&](const SourceFile &Read) {
      uint32_t File = G.FileIndices.lookup(Read.Path);
      return !Plan.FileGoes[File] && llvm::any_of(Contents[File], [&](Part P) {
        return !goes(P.first);
      });
    };
    for (const Record *Unit : llvm::make_first_range(G.Units)) {
      uint32_t Main = G.FileIndices.lookup(Unit->mainFile());
      if (!Unit->mainFile().ends_with(".c") || Plan.FileGoes[Main] ||
          llvm::any_of(Unit->Files, Declares) ||
          includesLibraryTypes(Project.parsed(Main).Text))
        continue;
      for (const SourceFile &Read : Unit->Files)
        if (ArrayRef<Part> Parts = Contents[G.FileIndices.lookup(Read.Path)];
            !Parts.empty()) {
          spare({{Parts.front().first,
                  {Obstacle::EmptyUnit, Unit->mainFile().str()}}});
          break;
        }
    }
  }

  /// Unlike these, `<limits.h>` may hold only macros.
  static bool includesLibraryTypes(const SourceText &Text) {
    return llvm::any_of(Text.Directives, [](const Directive &Next) {
      return !Next.Operands.empty() && Next.Operands[0].Branch == 0 &&
             llvm::is_contained({"<stddef.h>", "<stdint.h>", "<stdio.h>",
                                 "<stdlib.h>", "<string.h>"},
                                Next.includedName());
    });
  }

  FileEdit unchanged(StringRef Path) const {
    std::string Place = Done.Builds.Paths.absolute(Path);
    std::string Bytes = readText(Place);
    std::vector<StringRef> Lines = linesOf(Bytes);
    Strings Copy(Lines.begin(), Lines.end());
    return {Path.str(), Copy, Copy, false,
            statusOf(Place).value_or(FileStatus()).IsExecutable};
  }

  FileEdit withoutCuts(StringRef Path, ArrayRef<Cut> Cuts) {
    FileEdit Edit = unchanged(Path);
    std::vector<bool> Goes = linesToDelete(Project.parsed(Path), Cuts);
    for (auto [Line, Gone] :
         llvm::zip(Edit.Replacements, llvm::drop_begin(Goes)))
      if (Gone)
        Line.clear();
    auto First = llvm::find_if_not(Edit.Replacements,
                                   [](StringRef Line) { return Line.empty(); });
    if (Goes[1] && First != Edit.Replacements.end() &&
        Edit.Lines.front().starts_with(ByteOrderMark))
      First->insert(0, ByteOrderMark);
    return Edit;
  }

  FileEdit withoutEntries(StringRef Path,
                          std::vector<const FileMention *> Entries) const {
    FileEdit Edit = unchanged(Path);
    // From the right, so that the other columns stay true.
    llvm::sort(Entries, [](const FileMention *A, const FileMention *B) {
      return A->Column > B->Column;
    });
    for (const FileMention *Entry : Entries) {
      std::string &Line = Edit.Replacements[Entry->Lines.First - 1];
      Line = withoutArgument(
          Line, StringRef(Line).substr(Entry->Column, Entry->Size));
    }
    return Edit;
  }

  Patch result(const WholeFiles &Files) {
    Patch Result;
    llvm::StringMap<std::vector<Cut>> Cuts;
    llvm::StringMap<std::vector<const FileMention *>> Entries;
    forEachCut([&](VertexId, const Extent &Place, const Cut &Own) {
      Cuts[G.Files[Place.File].Path].push_back(Own);
    });
    for (auto [Index, File] : llvm::enumerate(G.Files)) {
      if (FileReasons.contains(Index) && losesAll(Index))
        Result.Emptied.emplace_back(File.Path, FileReasons[Index]);
      if (!Plan.FileGoes[Index])
        continue;
      FileEdit &Edit = Result.Edits.emplace_back(unchanged(File.Path));
      Edit.Replacements.assign(Edit.Lines.size(), "");
      Edit.IsDeleted = true;
      for (const FileMention &Next : Mentions.Of[File.Path])
        if (Next.Kind == MentionKind::ListEntry)
          Entries[Next.Path].push_back(&Next);
        else if (Next.Kind == MentionKind::Include && !Files.goes(Next.Path))
          Cuts[Next.Path].push_back({Next.Lines});
    }
    for (const auto &Next : Cuts)
      Result.Edits.push_back(withoutCuts(Next.first(), Next.second));
    for (const auto &Next : Entries)
      Result.Edits.push_back(withoutEntries(Next.first(), Next.second));
    llvm::sort(Result.Edits, [](const FileEdit &A, const FileEdit &B) {
      return A.Path < B.Path;
    });
    llvm::sort(Result.Emptied, llvm::less_first());
    for (const Finding *F : Dead)
      if (Plan.Goes[F->Id])
        ++Result.Deleted;
      else if (!F->IsKnown)
        Result.Left.emplace_back(F, Reasons[F->Id]);
    return Result;
  }

  const Analysis &Done;
  const UseGraph &G;
  std::vector<const Finding *> Dead;
  ProjectText Project;
  Deletion Plan;
  UnusedCheck Unused;
  FileMentions Mentions;
  /// By file, in the order of their lines.
  std::vector<std::vector<Part>> Contents;
  /// The members of each class that was to go.
  llvm::DenseMap<VertexId, std::vector<VertexId>> Children;
  std::vector<bool> IsVisited;
  std::vector<Spared> Pending;
  llvm::DenseMap<VertexId, Hindrance> Reasons;
  llvm::DenseMap<uint32_t, Hindrance> FileReasons;
  bool HasChanged = false;
};

} // namespace

Patch planPatch(const Analysis &Done, const Report &Found) {
  return PatchPlanner(Done, Found).run();
}

} // namespace tia::dead
