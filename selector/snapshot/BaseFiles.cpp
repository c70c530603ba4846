#include "selector/snapshot/BaseFiles.h"
#include "selector/snapshot/FileKinds.h"
#include "selector/snapshot/Regenerate.h"
#include "selector/snapshot/SideProducts.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Path.h"
#include <filesystem>

namespace tia {

bool isThere(const std::string &Path) {
  std::error_code Code;
  return std::filesystem::exists(std::filesystem::symlink_status(Path, Code));
}

/// An untracked file may lie in a build directory, and an untracked folder may
/// be a repository. The scan of the sources has sorted both out.
static void keepSourceChanges(RevisionDiff &Diff, const CurrentBuild &Build) {
  const Workspace &Paths = Build.Paths;
  std::map<std::string, OldFile> Added;
  for (const FileState &File : Build.Current.Files) {
    std::string Path = Paths.absolute(File.Path);
    for (StringRef At = Path; File.Origin == FileOrigin::Source && !At.empty();
         At = llvm::sys::path::parent_path(At))
      if (auto Found = Diff.Files.find(At.str());
          Found != Diff.Files.end() && Found->second.IsUntracked)
        Added[Path];
  }
  std::erase_if(Diff.Files, [&](const auto &File) {
    return File.second.IsUntracked &&
           (pathBelow(Paths.Top, File.first) ||
            pathBelow(Paths.BuildDirectory, File.first));
  });
  Diff.Files.merge(Added);
}

static Error fetchOldFiles(const RevisionDiff &Diff,
                           const ScratchFolder &Scratch, FileOverlay &Overlay) {
  std::vector<std::pair<const Command *, std::string>> Wanted;
  for (const auto &[Path, Old] : Diff.Files)
    if (!Old.isNew())
      Overlay[Path] =
          Wanted
              .emplace_back(&Old.Show,
                            Scratch.Path + "/old" + llvm::utostr(Wanted.size()))
              .second;
  return llvm::parallelForEachError(Wanted, [](const auto &File) -> Error {
    std::optional<std::string> Content = outputOf(*File.first);
    if (!Content)
      return failure("git cannot read the base's blob " +
                     File.first->Words.back() + ". Fetch the base.");
    return writeAtomically(File.second, *Content);
  });
}

/// A changed file that the build system may read, or empty.
static std::string changedBuildInput(const FileOverlay &Overlay,
                                     const CurrentBuild &Build,
                                     const FileClassifier &Classes) {
  const Workspace &Paths = Build.Paths;
  bool IsCMake = !Paths.cmakeVariable("CMAKE_HOME_DIRECTORY").empty();
  std::string Scripts;
  for (const std::string &Script : Build.Current.BuildScripts)
    if (!StringRef(Script).starts_with(BuildPrefix))
      Scripts += readText(Paths.absolute(Script));
  bool HasNoRules = Build.Rules.Tool.empty();
  for (const FileState &File : Build.Current.Files)
    if (HasNoRules && isBuildSystemFile(File.Path))
      Scripts += readText(Paths.absolute(File.Path));
  auto Says = [&](std::initializer_list<StringRef> Words) {
    return llvm::any_of(Words, [&](StringRef Word) {
      return StringRef(Scripts).contains(Word);
    });
  };
  for (const auto &[Path, Old] : Overlay) {
    ClassifiedFile File = Classes.classify(Paths.portable(Path));
    if (File.is(FileClass::BuildScript))
      return Path;
    // CFLAGS += @flags.txt -DVERSION=$(shell cat VERSION)
    if (HasNoRules && File.is(FileClass::Data) && !isSourceOrHeader(Path) &&
        Says({llvm::sys::path::filename(Path)}))
      return Path;
    if (!IsCMake || File.is(FileClass::Ignored))
      continue;
    // CMake does not list what it reads with `file()`, or what it looks for.
    bool IsGone = !isThere(Path);
    if (IsGone && (isSourceFile(Path) || isBuildSystemFile(Path)))
      return Path;
    if ((IsGone || !Old) && Says({"GLOB", "EXISTS", "aux_source_directory"}))
      return Path;
    if (!isSourceFile(Path) &&
        Says({"READ", "STRINGS", "COPY", "execute_process"}) &&
        (File.is(FileClass::Data) || Says({llvm::sys::path::filename(Path)})))
      return Path;
  }
  return "";
}

static Error failureForLink(StringRef Link, const CurrentBuild &Build) {
  return failure("the symbolic link " + Build.show(Link) +
                 " changed, and the base's units cannot be read through it. "
                 "Use --snapshot.");
}

/// Input is the file that makes it necessary.
static Expected<Configurations>
reconfigure(StringRef Input, const RevisionDiff &Diff, FileOverlay &Overlay,
            const CurrentBuild &Build, const ScratchFolder &Scratch) {
  Workspace &Paths = Build.Paths;
  if (Paths.cmakeVariable("CMAKE_HOME_DIRECTORY").empty())
    return failure(Build.show(Input) +
                   " changed, and only a CMake build can be configured as it "
                   "was at the base. Use --snapshot.");

  ReconfigureRequest Request{.Config = Build.BuildConfig};
  auto Add = [&](StringRef Portable) {
    if (!Portable.starts_with(BuildPrefix))
      Request.Sources.insert(Paths.absolute(Portable));
  };
  for (const FileState &File : Build.Current.Files)
    if (File.Origin == FileOrigin::Source && !File.IsBehindLink)
      Add(File.Path);
  // These count even if git ignores them.
  llvm::for_each(Build.Current.BuildScripts, Add);
  for (const Record *Unit : unitsOf(Build.Current))
    for (const SourceFile &File : Unit->Files)
      Add(File.Path);
  for (const auto &[Path, Old] : Diff.Files) {
    if (Old.IsExecutable)
      Request.Executables.insert(Path);
    if (Old.IsLink)
      Request.Links.insert(Path);
  }
  Expected<Configurations> Both =
      configureBoth(Request, Overlay, Paths, Scratch);
  if (!Both)
    return failure(Build.show(Input) +
                   " changed, and its effect on the build is unknown: " +
                   StringRef(toString(Both.takeError())).rtrim('.') +
                   ". Use --snapshot.");
  std::vector<std::pair<std::string, std::string>> Links;
  std::ranges::set_symmetric_difference(Both->Base.Links, Both->Current.Links,
                                        std::back_inserter(Links));
  if (!Links.empty())
    return failureForLink(Links.front().first, Build);
  return Both;
}

static ProductChanges
followGenerators(const FileOverlay &Overlay,
                 const std::optional<Configurations> &Configured,
                 const CurrentBuild &Build) {
  const Workspace &Paths = Build.Paths;
  Blame Changes;
  for (const std::string &Path : llvm::make_first_range(Overlay))
    Changes[Path] = Build.show(Path);
  std::set<std::string> Wanted;
  auto Want = [&](StringRef Portable) {
    if (std::string Path = Paths.absolute(Portable);
        Build.Rules.Outputs.contains(Path) || Portable.starts_with(BuildPrefix))
      Wanted.insert(std::move(Path));
  };
  for (const FileState &File : Build.Current.Files)
    if (File.Origin == FileOrigin::Generated && !File.IsBehindLink)
      Want(File.Path);
  for (const auto &[Output, Step] : Build.Rules.customSteps())
    Wanted.insert(Output);
  for (const Program &P : Build.Current.Programs)
    for (const auto &B : P.Binaries) {
      if (B->Units.empty() || !B->Unexplained.empty())
        Want(B->Path);
      llvm::for_each(B->OtherInputs, Want);
    }

  if (Configured) {
    for (const auto &[Output, Words] : Configured->Current.Commands)
      if (auto Old = Configured->Base.Commands.find(Output);
          Old == Configured->Base.Commands.end() || Old->second != Words)
        Changes.try_emplace(Output, "the command for " + Build.show(Output));
    for (const auto &[Object, Step] : Configured->Current.Compiles)
      if (auto Old = Configured->Base.Compiles.find(Object);
          Old == Configured->Base.Compiles.end() ||
          Old->second.Words != Step.Words)
        Changes.try_emplace(Object,
                            "the command for " + Build.show(Step.Source));
  }
  // One generator may read what another has written on the side.
  for (;;) {
    ProductChanges Products =
        followRules({Wanted.begin(), Wanted.end()}, Changes, Build.Rules);
    Blame More = changedSideProducts(Products.Changed, Build);
    std::erase_if(More, [&](const auto &File) {
      return Products.Changed.contains(File.first);
    });
    if (More.empty())
      return Products;
    Changes.merge(More);
  }
}

/// Whether another link may lead through this one.
static bool sharesItsTarget(StringRef Link, const CurrentBuild &Build) {
  std::string Target = Build.Paths.portable(realPath(Link));
  return llvm::count_if(Build.Current.Files, [&](const FileState &File) {
           return File.Target == Target;
         }) > 1;
}

Expected<BaseFiles> findBaseFiles(RevisionDiff Diff, const CurrentBuild &Build,
                                  const FileClassifier &Classes,
                                  const ScratchFolder &Scratch) {
  keepSourceChanges(Diff, Build);
  BaseFiles Found{.RewindsCode = Build.RewindsCode && !Diff.Files.empty()};
  for (const auto &[Path, Old] : Diff.Files) {
    Found.Overlay[Path] =
        Old.isNew() ? std::nullopt : std::optional<std::string>("");
    ClassifiedFile File = Classes.classify(Build.Paths.portable(Path));
    Found.RewindsCode &= !File.is(FileClass::Global);
    // Records name files by where a link leads today.
    if (Old.IsLink && !File.is(FileClass::Ignored) &&
        (!File.is(FileClass::Inert) || !isRegularFile(Path) ||
         sharesItsTarget(Path, Build)))
      return failureForLink(Path, Build);
    if (Old.HasOtherAttributes &&
        (File.is(FileClass::CompileInput) || File.is(FileClass::BuildScript)))
      return failure(".gitattributes changed how git writes " +
                     Build.show(Path) +
                     ", so its text at the base is unknown. Use --snapshot.");
  }
  if (!Found.RewindsCode)
    return Found;
  if (Error Failed = fetchOldFiles(Diff, Scratch, Found.Overlay))
    return Failed;
  if (std::string Input = changedBuildInput(Found.Overlay, Build, Classes);
      !Input.empty())
    if (Error Failed = reconfigure(Input, Diff, Found.Overlay, Build, Scratch)
                           .moveInto(Found.Configured))
      return Failed;
  Found.Products = followGenerators(Found.Overlay, Found.Configured, Build);
  regenerateSources(Found, Build, Scratch);
  return Found;
}

} // namespace tia
