#include "indexer/scan/FileScan.h"
#include "indexer/platform/ObjectFiles.h"
#include "indexer/scan/Leftovers.h"
#include "indexer/systems/Automake.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "support/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <filesystem>

namespace tia {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;
using llvm::is_contained;

bool isOwnFile(StringRef Path) {
  return Path.ends_with(".tia") || Path.ends_with(".tia-part") ||
         Path.contains("/.tia/");
}

bool isCompilerOutput(StringRef Path) {
  return is_contained(
      {".o", ".d", ".gch", ".pch", ".pcm", ".dwo", ".gcno", ".pc"},
      path::extension(Path));
}

/// What a runner, a linker or tia itself writes about the build.
bool isReport(const std::string &Path) {
  StringRef Extension = path::extension(Path);
  if (is_contained({".log", ".trs", ".map"}, Extension))
    return true;
  StringRef Sign = Extension == ".xml"    ? "<testsuite"
                   : Extension == ".json" ? "\"run_all\":"
                   : Extension == ".html"
                       ? R"(<meta name="generator" content="tia">)"
                       : "";
  if (!Sign.empty())
    if (auto File = llvm::expectedToOptional(readFile(Path));
        File && (*File)->getBuffer().contains(Sign))
      return true;
  // As in `tia affected > build/plan`.
  return fs::equivalent(Path, "/dev/stdout");
}

/// Automake's harness writes these beside the test programs, so in a folder
/// that tests often name.
bool isHarnessLog(StringRef Path) {
  StringRef Extension = path::extension(Path);
  if (path::filename(Path) == "test-suite.log")
    return isAutomakeFolder(path::parent_path(Path));
  return (Extension == ".log" || Extension == ".trs") &&
         StringRef(readText(Path.drop_back(Extension.size()).str() + ".trs"))
             .contains(":test-result:");
}

/// Whether a file that is no source is likely to be read all the same.
bool isNamed(StringRef Path, const NamedFiles &Named, const Workspace &Paths) {
  return Named.namesFile(Path) ||
         (Named.namesFolderOf(Paths.portable(Path)) && !isHarnessLog(Path));
}

bool isBuildToolFile(StringRef Path) {
  StringRef Name = path::filename(Path);
  return isCompilerOutput(Name) ||
         is_contained(
             {".gcda", ".profraw", ".rsp", ".ninja", ".Po", ".Plo", ".lo"},
             path::extension(Name)) ||
         is_contained({"CMakeCache.txt", "CTestTestfile.cmake",
                       "cmake_install.cmake", "cmake_uninstall.cmake",
                       "compile_commands.json", "DartConfiguration.tcl",
                       "install_manifest.txt"},
                      Name) ||
         Name.starts_with(".ninja_") || Name.starts_with("CPack") ||
         Name.starts_with("cmake_test_discovery_") ||
         Name.ends_with("]_tests.cmake") || Name.ends_with("]_include.cmake") ||
         (Name == "Makefile" &&
          fs::exists(path::parent_path(Path) + "/cmake_install.cmake"));
}

bool isBuildDirectory(StringRef Folder) {
  return fs::exists(Folder + "/CMakeCache.txt") ||
         fs::exists(Folder + "/build.ninja");
}

bool isBuildToolFolder(StringRef Folder) {
  StringRef Name = path::filename(Folder);
  return is_contained({"CMakeFiles", ".cmake", "meson-info", "meson-logs",
                       "meson-private"},
                      Name) ||
         (Name == "Testing" && fs::exists(Folder + "/Temporary"));
}

/// Does not follow symbolic links, but lists them.
void walk(StringRef Start, llvm::function_ref<bool(StringRef)> Skip,
          Strings &Files) {
  for (Strings Folders = {Start.str()}; !Folders.empty();) {
    std::string Folder = std::move(Folders.back());
    Folders.pop_back();
    std::error_code Code;
    for (fs::directory_iterator It(Folder, Code, /*follow_symlinks=*/false),
         End;
         It != End && !Code; It.increment(Code)) {
      const std::string &Path = It->path();
      if (is_contained({".git", ".hg", ".svn", ".jj", ".tia", "__pycache__"},
                       path::filename(Path)))
        continue;
      if (It->type() != fs::file_type::directory_file)
        Files.push_back(Path);
      else if (!Skip(Path))
        Folders.push_back(Path);
    }
  }
}

bool isOtherBuild(StringRef Folder, const Workspace &Paths) {
  return !pathBelow(Folder, Paths.Root) &&
         (Folder == Paths.BuildDirectory || isBuildDirectory(Folder) ||
          isBuildToolFolder(Folder));
}

/// Adds the repositories on the way, from which git may have left files out.
void listSources(StringRef Folder, bool UsesGit, const Workspace &Paths,
                 Strings &Files, Strings &Repositories) {
  auto IsBuild = [&](StringRef Path) { return isOtherBuild(Path, Paths); };
  std::optional<std::string> Listing;
  if (UsesGit)
    Listing = outputOf({{"git", "ls-files", "-z", "--cached", "--others",
                         "--exclude-standard"},
                        Folder.str()});
  if (!Listing)
    return walk(Folder, IsBuild, Files);
  Repositories.push_back(Folder.str());

  // Build directories are not always in .gitignore.
  llvm::StringMap<bool> Known;
  auto IsInBuild = [&](StringRef Path) {
    while ((Path = path::parent_path(Path)).size() > Folder.size()) {
      auto [Entry, IsNew] = Known.try_emplace(Path);
      if (IsNew)
        Entry->second = IsBuild(Path);
      if (Entry->second)
        return true;
    }
    return false;
  };
  for (StringRef Name : llvm::split(*Listing, '\0')) {
    std::string Path = joinPath(Folder, Name);
    if (Name.empty() || IsInBuild(Path))
      continue;
    // git lists a submodule or a nested repository as one path.
    if (fs::get_file_type(Path, /*Follow=*/false) ==
        fs::file_type::directory_file)
      listSources(Path, fs::exists(Path + "/.git"), Paths, Files, Repositories);
    else
      Files.push_back(std::move(Path));
  }
}

/// Those that are named, or lie in a named folder. An ignored folder can be
/// huge, so it is entered only if some path leads into it.
Strings listNamedIgnoredFiles(const std::string &Repository,
                              const NamedFiles &Named, const Workspace &Paths) {
  std::string Listing =
      outputOf({{"git", "ls-files", "-z", "--others", "--ignored",
                 "--exclude-standard", "--directory"},
                Repository})
          .value_or("");
  auto IsSkipped = [&](StringRef Folder) {
    return isOtherBuild(Folder, Paths);
  };
  Strings Files;
  for (StringRef Name : llvm::split(Listing, '\0')) {
    std::string Path = joinPath(Repository, Name.rtrim('/'));
    if (Name.empty() || Name.contains("__pycache__/") ||
        StringRef(Paths.portable(Path)).starts_with(BuildPrefix))
      continue;
    if (!Name.consume_back("/"))
      Files.push_back(std::move(Path));
    else if ((Named.leadsInto(path::filename(Name)) ||
              Named.namesFolderOf(Name)) &&
             !IsSkipped(Path))
      walk(Path, IsSkipped, Files);
  }
  llvm::erase_if(Files, [&](StringRef Path) {
    if (isBuildToolFile(Path))
      return !isCompilerOutput(Path) || !Named.namesFile(Path);
    return isOwnFile(Path) ||
           !(isNamed(Path, Named, Paths) ||
             (Named.leadsInto(path::filename(Path)) && fs::is_directory(Path)));
  });
  return Files;
}

/// By portable path. Their content is not known yet.
using FileList = std::map<std::string, FileState>;

FileList listFiles(const BuildContents &Build, const Strings &Wanted,
                   const NamedFiles *Named, const BuildRules &Rules,
                   const Workspace &Paths, const Cache &Memos) {
  Strings Sources, Repositories;
  listSources(Paths.Top, Paths.UsesGit, Paths, Sources, Repositories);
  for (const std::string &Path : Wanted)
    if (fs::is_directory(Path))
      walk(Path, isBuildDirectory, Sources);
    else
      Sources.push_back(Path);

  FileList Files;
  llvm::StringSet<> Binaries;
  for (const auto &[Path, Kind] : Build.Binaries)
    Binaries.insert(Path);
  auto Add = [&](StringRef Path, FileOrigin Origin) {
    if (std::string Name = Paths.portable(Path);
        !Binaries.contains(Path) && !Path.starts_with(Memos.Path))
      Files.try_emplace(Name, FileState{Name, 0, Origin});
  };
  // In a build inside the source folder, git or the walk finds both kinds.
  bool IsInSource = pathBelow(Paths.BuildDirectory, Paths.Root).has_value();
  for (const std::string &Path : Build.Files)
    if (Rules.Outputs.contains(Path))
      Add(Path, FileOrigin::Generated);
    else if (!IsInSource &&
             (!Named || isNamed(Path, *Named, Paths) || !isReport(Path)))
      Add(Path, FileOrigin::Loose);
  for (const std::string &Path : Sources)
    if (!isOwnFile(Path) && !(IsInSource && isBuildToolFile(Path)))
      Add(Path, FileOrigin::Source);
  if (!Named)
    return Files;

  for (StringRef Path : Rules.Outputs.keys())
    if (isCompilerOutput(Path) && Named->namesFile(Path))
      Add(Path, FileOrigin::Generated);
  for (const std::string &Path : Build.Objects)
    if (Named->namesFile(Path))
      Add(Path, FileOrigin::Loose);
  for (const std::string &Repository : Repositories)
    for (const std::string &Path :
         listNamedIgnoredFiles(Repository, *Named, Paths))
      Add(Path, FileOrigin::Loose);
  return Files;
}

/// Where the link leads, or empty if Path is none.
std::string targetOf(StringRef Path, const Workspace &Paths) {
  return fs::is_symlink_file(Path) ? Paths.portable(realPath(Path)) : "";
}

/// Adds what lies behind Link, if it leads to a folder. Passed are the folders
/// that the way to Link has already gone through.
void addFilesBehind(const FileState &Link, const FileList &Direct,
                    Strings Passed, const Workspace &Paths, FileList &Behind) {
  std::string Folder = Paths.absolute(Link.Target);
  if (!fs::is_directory(Folder) || isBuildDirectory(Folder) ||
      llvm::any_of(Passed, [&](StringRef In) { return pathBelow(Folder, In); }))
    return;
  Passed.push_back(Folder);
  std::vector<FileState> Inside;
  std::string Start = Link.Target + "/";
  for (auto It = Direct.lower_bound(Start);
       It != Direct.end() && It->first.starts_with(Start); ++It)
    Inside.push_back(It->second);
  // It is outside the project, or git ignores it.
  if (Strings Found; Inside.empty() && !Link.Target.starts_with(BuildPrefix)) {
    walk(Folder, isBuildDirectory, Found);
    for (const std::string &Path : Found)
      Inside.push_back({Start + Path.substr(Folder.size() + 1), 0,
                        FileOrigin::Loose, targetOf(Path, Paths)});
  }
  for (FileState &File : Inside) {
    bool IsLink = !File.Target.empty();
    if (!IsLink)
      File.Target = File.Path;
    File.Path = Link.Path + "/" + File.Path.substr(Start.size());
    File.IsBehindLink = true;
    Behind.try_emplace(File.Path, File);
    if (IsLink)
      addFilesBehind(File, Direct, Passed, Paths, Behind);
  }
}

std::vector<FileState> valuesOf(const FileList &Files) {
  auto Values = llvm::make_second_range(Files);
  return {Values.begin(), Values.end()};
}

std::vector<FileState> followLinks(FileList Files, const Workspace &Paths) {
  for (auto &[Name, File] : Files)
    File.Target = targetOf(Paths.absolute(Name), Paths);
  FileList Behind;
  for (const auto &[Name, File] : Files)
    if (!File.Target.empty())
      addFilesBehind(File, Files, {Paths.absolute(Name), Paths.Root}, Paths,
                     Behind);
  Files.merge(Behind);
  return valuesOf(Files);
}

/// Takes the checkout's path out of text that the build wrote.
Hash hashContent(StringRef Path, FileOrigin Origin, const FileStatus &Status,
                 const Workspace &Paths, Cache &Memos) {
  if (Origin != FileOrigin::Source)
    if (std::optional<Buffer> File = llvm::expectedToOptional(readFile(Path)))
      if (StringRef Bytes = (*File)->getBuffer();
          Bytes.size() < (1 << 20) && !Bytes.contains('\0'))
        return combine(hashOf(Paths.portableText(Bytes)), Status.IsExecutable);
  Hash Content = Memos.hashOfFile(Path, Status);
  return Content ? combine(Content, Status.IsExecutable) : Status.Stamp;
}

/// `libz.so` leads to `libz.so.1.3`, and `tool` to `tool-2.0`. Such a link
/// changes only with the name of its binary.
bool addsOnlyVersion(StringRef Link) {
  std::string Real = realPath(Link);
  StringRef Rest = Real;
  return Rest.consume_front(Link) &&
         Rest.find_first_not_of("-.0123456789") == StringRef::npos;
}

/// Removes the files that do not exist.
void hashFiles(std::vector<FileState> &Files, const Workspace &Paths,
               Cache &Memos) {
  inParallel(Files.size(), [&](size_t I) {
    FileState &File = Files[I];
    std::string Path = Paths.absolute(File.Path);
    std::optional<FileStatus> Status = statusOf(Path);
    std::error_code Code;
    std::string Target = std::filesystem::read_symlink(Path, Code);
    File.Content = Code ? 0 : hashOf(Paths.portableText(Target));
    // A binary of the build counts by its code.
    if (!Status || !Status->IsRegular ||
        (!Code && File.Origin != FileOrigin::Source &&
         pathBelow(Paths.BuildDirectory, realPath(Path)) && binaryKindOf(Path)))
      return;
    Hash Bytes = hashContent(Path, File.Origin, *Status, Paths, Memos);
    File.Content = Code ? Bytes : combine(File.Content, Bytes);
  });
  llvm::erase_if(Files, [](const FileState &File) { return !File.Content; });
}

} // namespace

BuildContents listBuildDirectory(const Workspace &Paths,
                                 const BuildRules &Rules) {
  Strings All;
  walk(Paths.BuildDirectory, isBuildToolFolder, All);
  // A rule may write into the source tree, as with RUNTIME_OUTPUT_DIRECTORY.
  for (StringRef Output : Rules.Outputs.keys())
    if (!pathBelow(Paths.BuildDirectory, Output))
      All.push_back(Output.str());
  BuildContents Contents;
  llvm::copy_if(All, std::back_inserter(Contents.Objects), isCompilerOutput);
  llvm::erase_if(All, [](StringRef Path) {
    return isOwnFile(Path) || isBuildToolFile(Path);
  });
  llvm::sort(All);
  std::vector<std::optional<BinaryKind>> Kinds(All.size());
  inParallel(All.size(), [&](size_t I) {
    if (isCompiledFile(All[I]) || fs::can_execute(All[I]))
      Kinds[I] = binaryKindOf(All[I]);
  });

  for (auto [Path, Kind] : llvm::zip(All, Kinds))
    if (Kind && !fs::is_symlink_file(Path))
      Contents.Binaries.emplace_back(std::move(Path), *Kind);
    else if (!Kind || !addsOnlyVersion(Path))
      Contents.Files.push_back(std::move(Path));
  return Contents;
}

std::vector<FileState> scanFiles(const BuildContents &Build,
                                 const Strings &Wanted, const BuildRules &Rules,
                                 const Workspace &Paths, Cache &Memos) {
  std::vector<FileState> Files =
      valuesOf(listFiles(Build, Wanted, nullptr, Rules, Paths, Memos));
  hashFiles(Files, Paths, Memos);
  return Files;
}

std::vector<FileState> scanTestInputs(const BuildContents &Build,
                                      const Strings &Wanted,
                                      const NamedFiles &Named,
                                      const BuildRules &Rules,
                                      const Workspace &Paths, Cache &Memos) {
  std::vector<FileState> Files =
      followLinks(listFiles(Build, Wanted, &Named, Rules, Paths, Memos), Paths);
  hashFiles(Files, Paths, Memos);
  dropLeftovers(Files, Paths.BuildDirectory);
  return Files;
}

std::vector<FileState>
withoutTestOutputs(std::vector<FileState> Files, const Strings &Wanted,
                   const NamedFiles &Named, const BuildRules &Rules,
                   const Workspace &Paths, Cache &Memos) {
  std::vector<FileState> Loose =
      followLinks(listFiles(listBuildDirectory(Paths, Rules), Wanted, &Named,
                            Rules, Paths, Memos),
                  Paths);
  llvm::erase_if(Loose, [](const FileState &File) {
    return File.Origin != FileOrigin::Loose;
  });
  hashFiles(Loose, Paths, Memos);
  return rememberLeftovers(std::move(Files), Loose, Paths.BuildDirectory);
}

} // namespace tia
