#include "selector/snapshot/BaseState.h"
#include "selector/snapshot/FileKinds.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Path.h"
#include <filesystem>

namespace tia {

Expected<Baseline> revisionBaseline(const BaseRequest &Request,
                                    const PresentBuild &Build) {
  auto Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  Expected<RevisionDiff> Diff =
      diffWithRevision(Request, Build.Paths, **Scratch);
  if (!Diff)
    return Diff.takeError();
  Baseline Result{.Name = Diff->Name, .Problem = Diff->Problem};
  if (Result.Problem.empty())
    Result.Problem =
        toString(BaseState(Build, **Scratch).build(std::move(*Diff), Result));
  return Result;
}

bool BaseState::isThere(const std::string &Path) {
  std::error_code Code;
  return std::filesystem::exists(std::filesystem::symlink_status(Path, Code));
}

Error BaseState::build(RevisionDiff Diff, Baseline &Result) {
  keepSourceChanges(Diff);
  bool IsGlobal = false;
  for (const auto &[Path, Old] : Diff.Files) {
    Overlay[Path] = Old.isNew() ? std::nullopt : std::optional<std::string>("");
    ClassifiedFile File = Classes.classify(Paths.portable(Path));
    IsGlobal |= File.is(FileClass::Global);
    // Records name files by where a link leads today.
    if (Old.IsLink && !File.is(FileClass::Ignored) &&
        (!File.is(FileClass::Inert) || !isRegularFile(Path)))
      return failure("the symbolic link " + show(Path) +
                     " changed, and the base's units cannot be read through "
                     "it. Use --snapshot.");
  }
  if (RewindsCode && !IsGlobal && !Overlay.empty()) {
    if (Error Failed = fetchOldFiles(Diff))
      return Failed;
    if (Error Failed = reconfigure(Diff))
      return Failed;
    followGenerators();
    if (Error Failed = rewindBinaries())
      return Failed;
    rewindTests();
  }
  rewindFiles();
  Result.States.push_back(std::move(Before));
  Result.Present = std::move(Today);
  return Error::success();
}

/// An untracked file may lie in a build directory, and an untracked folder may
/// be a repository. The scan of the sources has sorted both out.
void BaseState::keepSourceChanges(RevisionDiff &Diff) {
  std::map<std::string, OldFile> Added;
  for (const FileState &File : Now.Files) {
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

Error BaseState::fetchOldFiles(const RevisionDiff &Diff) {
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

std::string BaseState::changedBuildInput() const {
  bool IsCMake = !Paths.cmakeVariable("CMAKE_HOME_DIRECTORY").empty();
  std::string Scripts;
  for (const std::string &Script : Now.BuildScripts)
    if (!StringRef(Script).starts_with(BuildPrefix))
      Scripts += readText(Paths.absolute(Script));
  auto Says = [&](std::initializer_list<StringRef> Words) {
    return llvm::any_of(Words, [&](StringRef Word) {
      return StringRef(Scripts).contains(Word);
    });
  };
  for (const auto &[Path, Old] : Overlay) {
    ClassifiedFile File = Classes.classify(Paths.portable(Path));
    if (File.is(FileClass::BuildScript))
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

Error BaseState::reconfigure(const RevisionDiff &Diff) {
  std::string Input = changedBuildInput();
  if (Input.empty())
    return Error::success();
  if (Paths.cmakeVariable("CMAKE_HOME_DIRECTORY").empty())
    return failure(show(Input) +
                   " changed, and only a CMake build can be configured as it "
                   "was at the base. Use --snapshot.");

  ReconfigureRequest Request{.Config = BuildConfig};
  auto Add = [&](StringRef Portable) {
    if (!Portable.starts_with(BuildPrefix))
      Request.Sources.insert(Paths.absolute(Portable));
  };
  for (const FileState &File : Now.Files)
    if (File.Origin == FileOrigin::Source)
      Add(File.Path);
  // These count even if git ignores them.
  llvm::for_each(Now.BuildScripts, Add);
  for (const Record *Unit : unitsOf(Now))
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
    return failure(
        show(Input) + " changed, and its effect on the build is unknown: " +
        StringRef(toString(Both.takeError())).rtrim('.') + ". Use --snapshot.");
  Configured = std::move(*Both);
  return Error::success();
}

void BaseState::followGenerators() {
  Blame Changes;
  for (const std::string &Path : llvm::make_first_range(Overlay))
    Changes[Path] = show(Path);
  std::set<std::string> Wanted;
  auto Want = [&](StringRef Portable) {
    if (std::string Path = Paths.absolute(Portable);
        Rules.Outputs.contains(Path) || Portable.starts_with(BuildPrefix))
      Wanted.insert(std::move(Path));
  };
  for (const FileState &File : Now.Files)
    if (File.Origin == FileOrigin::Generated)
      Want(File.Path);
  for (const Program &P : Now.Programs)
    for (const auto &B : P.Binaries) {
      if (B->Units.empty() || !B->Unexplained.empty())
        Want(B->Path);
      llvm::for_each(B->OtherInputs, Want);
    }

  if (Configured) {
    for (const auto &[Output, Words] : Configured->Today.Commands)
      if (auto Old = Configured->Base.Commands.find(Output);
          Old == Configured->Base.Commands.end() || Old->second != Words)
        Changes.try_emplace(Output, "the command for " + show(Output));
    for (const auto &[Object, Step] : Configured->Today.Compiles)
      if (auto Old = Configured->Base.Compiles.find(Object);
          Old == Configured->Base.Compiles.end() ||
          Old->second.Words != Step.Words)
        Changes.try_emplace(Object, "the command for " + show(Step.Source));
  }
  Products =
      followRules({Wanted.begin(), Wanted.end()}, std::move(Changes), Rules);
}

/// Only whether a hash differs counts, not its value.
void BaseState::rewindFiles() {
  std::map<std::string, FileState> Files;
  for (FileState File : Now.Files) {
    File.Content += File.Origin == FileOrigin::Generated &&
                    Products.Changed.contains(Paths.absolute(File.Path));
    Files[File.Path] = File;
  }
  for (const auto &[Path, Old] : Overlay) {
    std::string Name = Paths.portable(Path);
    if (!Old)
      Files.erase(Name);
    else if (auto Known = Files.find(Name); Known != Files.end())
      Known->second.Content += 2;
    else if (!StringRef(Name).contains("/CMakeFiles/"))
      Files[Name] = {Name, 1};
  }
  auto Values = llvm::make_second_range(Files);
  Before.Files.assign(Values.begin(), Values.end());
}

void BaseState::rewindTests() {
  if (!Configured)
    return;
  const Configuration &Old = Configured->Base, &New = Configured->Today;
  bool DiscoveryChanged = llvm::any_of(New.Discovery, [&](const auto &Script) {
    auto Was = Old.Discovery.find(Script.first);
    return Was != Old.Discovery.end() && Was->second != Script.second;
  });
  for (Program &P : Before.Programs)
    for (TestCase &Test : P.Tests)
      for (uint32_t Index : Test.Entries) {
        const std::string &Name = P.Entries[Index].Name;
        auto Was = Old.Tests.find(Name), Is = New.Tests.find(Name);
        Test.Invocation +=
            Is == New.Tests.end()
                ? DiscoveryChanged
                : Was == Old.Tests.end() || Was->second != Is->second;
      }

  llvm::erase_if(Before.Programs, [&](const Program &P) {
    std::string Path = Paths.absolute(P.Path);
    return New.Commands.contains(Path) && !Old.Commands.contains(Path);
  });
  for (const auto &[Output, Words] : Old.Commands)
    if (std::string Path = Paths.portable(Output);
        !New.Commands.contains(Output) && !Now.find(Path) &&
        llvm::any_of(Words, isCompiledFile)) {
      BinaryKind Kind = Output.ends_with(".a")   ? BinaryKind::Archive
                        : isCompiledFile(Output) ? BinaryKind::SharedLibrary
                                                 : BinaryKind::Executable;
      Before.Programs.push_back(
          {Path, {std::make_shared<Binary>(Binary{Path, Kind})}});
    }
  llvm::sort(Before.Programs,
             [](const auto &A, const auto &B) { return A.Path < B.Path; });
}

} // namespace tia
