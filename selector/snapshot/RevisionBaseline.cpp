#include "selector/snapshot/RevisionBaseline.h"
#include "selector/snapshot/BaseUnits.h"
#include "selector/snapshot/CTestScripts.h"

namespace tia {

/// Nothing if both sides are the binary as it was built.
static std::optional<Relinked>
bothSidesOf(BinaryPlan Plan, const std::map<std::string, ParsedUnit> &Parsed,
            const Workspace &Paths) {
  for (auto [Change, Object] : llvm::zip(Plan.Parts, Plan.Objects)) {
    if (Object.empty())
      continue;
    const ParsedUnit &Unit = Parsed.at(Object);
    if (Plan.Problem.empty())
      Plan.Problem = Unit.Problem;
    Change.Base = Unit.Base;
    if (Unit.Current)
      Change.Current = Unit.Current;
  }
  bool IsSame = llvm::all_of(Plan.Parts, [](const PartChange &C) {
    return C.Base == C.Part.Unit && C.Current == C.Part.Unit;
  });
  if (IsSame && Plan.Problem.empty() && !Plan.HasOtherLink)
    return std::nullopt;
  Relinked Both = Plan.Problem.empty() ? relink(*Plan.Linked, Plan.Parts, Paths)
                                       : Relinked{*Plan.Linked, *Plan.Linked};
  Both.Base.Problem = Plan.Problem;
  if (Plan.HasOtherLink)
    Both.Base.Linked.Options.emplace_back("as at the base");
  return Both;
}

static void rewindBinaries(const UnitPlan &Plan,
                           const std::map<std::string, ParsedUnit> &Parsed,
                           const Workspace &Paths, Snapshot &Base,
                           Snapshot &Current) {
  using Shared = std::shared_ptr<const Binary>;
  std::map<const Binary *, std::pair<Shared, Shared>> Sides;
  for (const BinaryPlan &Own : Plan.Binaries)
    if (std::optional<Relinked> Both = bothSidesOf(Own, Parsed, Paths))
      Sides[Own.Linked] = {std::make_shared<Binary>(std::move(Both->Base)),
                           std::make_shared<Binary>(std::move(Both->Current))};
  for (auto [Old, New] : llvm::zip(Base.Programs, Current.Programs))
    for (auto [Was, Is] : llvm::zip(Old.Binaries, New.Binaries))
      if (auto Found = Sides.find(Is.get()); Found != Sides.end())
        std::tie(Was, Is) = Found->second;
}

/// A link changes with what it leads to.
static void rewindLink(const FileState &Link, const BaseFiles &Changes,
                       const Workspace &Paths,
                       std::map<std::string, FileState> &Files) {
  std::string Target = Paths.absolute(Link.Target);
  auto Known = Files.find(Link.Path);
  auto Old = Changes.Overlay.find(Target);
  if (Known != Files.end() && Old != Changes.Overlay.end() && !Old->second)
    Files.erase(Known);
  else if (Known != Files.end())
    Known->second.Content += Old != Changes.Overlay.end() ||
                             Changes.Products.Changed.contains(Target);
  // The files that its folder has lost.
  Target += '/';
  for (Old = Changes.Overlay.lower_bound(Target);
       Old != Changes.Overlay.end() && Old->first.starts_with(Target); ++Old)
    if (std::string Name = Link.Path + "/" + Old->first.substr(Target.size());
        Old->second && !isThere(Old->first))
      Files[Name] = {Name, 1};
}

/// Only whether a hash differs counts, not its value.
static std::vector<FileState> filesAtBase(const BaseFiles &Changes,
                                          const CurrentBuild &Build) {
  const Workspace &Paths = Build.Paths;
  std::map<std::string, FileState> Files;
  for (FileState File : Build.Current.Files) {
    File.Content +=
        File.Origin != FileOrigin::Source &&
        Changes.Products.Changed.contains(Paths.absolute(File.Path));
    Files[File.Path] = File;
  }
  for (const auto &[Path, Old] : Changes.Overlay) {
    std::string Name = Paths.portable(Path);
    if (!Old)
      Files.erase(Name);
    else if (auto Known = Files.find(Name); Known != Files.end())
      Known->second.Content += 2;
    else if (!StringRef(Name).contains("/CMakeFiles/") &&
             !(Name.starts_with(BuildPrefix) && isThere(Path)))
      Files[Name] = {Name, 1};
  }
  for (const FileState &Link : Build.Current.Files)
    if (!Link.Target.empty())
      rewindLink(Link, Changes, Paths, Files);
  auto Values = llvm::make_second_range(Files);
  return {Values.begin(), Values.end()};
}

static void rewindTests(const Configurations &Both, const CurrentBuild &Build,
                        Snapshot &Base) {
  const Workspace &Paths = Build.Paths;
  const Configuration &Old = Both.Base, &New = Both.Current;
  bool DiscoveryChanged = llvm::any_of(New.Discovery, [&](const auto &Script) {
    auto Was = Old.Discovery.find(Script.first);
    return Was != Old.Discovery.end() && Was->second != Script.second;
  });
  for (Program &P : Base.Programs)
    for (TestCase &Test : P.Tests)
      for (uint32_t Index : Test.Entries) {
        const std::string &Name = P.Entries[Index].Name;
        auto Was = Old.Tests.find(Name), Is = New.Tests.find(Name);
        Test.Invocation +=
            Is == New.Tests.end()
                ? DiscoveryChanged
                : Was == Old.Tests.end() || Was->second != Is->second;
      }

  llvm::erase_if(Base.Programs, [&](const Program &P) {
    std::string Path = Paths.absolute(P.Path);
    return New.Commands.contains(Path) && !Old.Commands.contains(Path);
  });
  for (const auto &[Output, Words] : Old.Commands)
    if (std::string Path = Paths.portable(Output);
        !New.Commands.contains(Output) && !Build.Current.find(Path) &&
        llvm::any_of(Words, isCompiledFile)) {
      BinaryKind Kind = Output.ends_with(".a")   ? BinaryKind::Archive
                        : isCompiledFile(Output) ? BinaryKind::SharedLibrary
                                                 : BinaryKind::Executable;
      Base.Programs.push_back(
          {Path, {std::make_shared<Binary>(Binary{Path, Kind})}});
    }
  llvm::sort(Base.Programs,
             [](const auto &A, const auto &B) { return A.Path < B.Path; });
}

/// The error says why all tests must run.
static Error addBothSides(RevisionDiff Diff, const CurrentBuild &Build,
                          const ScratchFolder &Scratch, Baseline &Result) {
  FileClassifier Classes(Build.Current, Build.Current, Build.Config,
                         Build.Places);
  Expected<BaseFiles> Files =
      findBaseFiles(std::move(Diff), Build, Classes, Scratch);
  if (!Files)
    return Files.takeError();
  Snapshot Base = Build.Current, Current = Build.Current;
  if (Files->RewindsCode) {
    Expected<UnitPlan> Plan = planUnits(*Files, Build, Classes);
    if (!Plan)
      return Plan.takeError();
    rewindBinaries(*Plan, parseUnits(Plan->Units, Files->Overlay, Build),
                   Build.Paths, Base, Current);
  }
  if (Build.Rules.HasFailed)
    return failure("Ninja does not say what the build's files are made from. "
                   "Run `ninja -n` in the build directory to see why.");
  if (Files->Configured)
    rewindTests(*Files->Configured, Build, Base);
  if (changesCTestScripts(*Files, Build))
    for (Program &P : Base.Programs)
      for (TestCase &Test : P.Tests)
        ++Test.Invocation;
  Base.Files = filesAtBase(*Files, Build);
  Result.States.push_back(std::move(Base));
  Result.Present = std::move(Current);
  return Error::success();
}

Expected<Baseline> revisionBaseline(const BaseRequest &Request,
                                    const CurrentBuild &Build) {
  auto Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  Expected<RevisionDiff> Diff =
      diffWithRevision(Request, Build.Paths, **Scratch);
  if (!Diff)
    return Diff.takeError();
  Baseline Result{.Name = Diff->Name, .Problem = Diff->Problem};
  if (Result.Problem.empty())
    Result.Problem = toString(addBothSides(*Diff, Build, **Scratch, Result));
  // git's commands use an index in the scratch folder.
  Result.EditedLines =
      [Files = std::move(Diff->Files), &Paths = Build.Paths,
       Kept = std::shared_ptr(std::move(*Scratch))](StringRef Portable) {
        auto Old = Files.find(Paths.absolute(Portable));
        return Old == Files.end() ? LineRanges() : Old->second.editedLines();
      };
  return Result;
}

} // namespace tia
