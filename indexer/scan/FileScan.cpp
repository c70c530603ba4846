#include "indexer/scan/FileScan.h"
#include "indexer/platform/ObjectFiles.h"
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

bool isBuildToolFile(StringRef Path) {
  StringRef Name = path::filename(Path);
  return is_contained({".o", ".d", ".gch", ".pch", ".pcm", ".dwo", ".gcno",
                       ".gcda", ".profraw", ".rsp", ".ninja", ".pc"},
                      path::extension(Name)) ||
         is_contained({"CMakeCache.txt", "CTestTestfile.cmake",
                       "cmake_install.cmake", "cmake_uninstall.cmake",
                       "compile_commands.json", "DartConfiguration.tcl",
                       "install_manifest.txt"},
                      Name) ||
         Name.starts_with(".ninja_") || Name.starts_with("CPack") ||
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

void listSources(StringRef Folder, bool UsesGit, const Workspace &Paths,
                 Strings &Files) {
  auto IsBuild = [&](StringRef Path) {
    return !pathBelow(Path, Paths.Root) &&
           (Path == Paths.BuildDirectory || isBuildDirectory(Path) ||
            isBuildToolFolder(Path));
  };
  std::optional<std::string> Listing;
  if (UsesGit)
    Listing = outputOf({{"git", "ls-files", "-z", "--cached", "--others",
                         "--exclude-standard"},
                        Folder.str()});
  if (!Listing)
    return walk(Folder, IsBuild, Files);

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
      listSources(Path, fs::exists(Path + "/.git"), Paths, Files);
    else
      Files.push_back(std::move(Path));
  }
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

/// Removes the files that do not exist.
void hashFiles(std::vector<FileState> &Files, const Workspace &Paths,
               Cache &Memos) {
  inParallel(Files.size(), [&](size_t I) {
    FileState &File = Files[I];
    std::string Path = Paths.absolute(File.Path);
    std::optional<FileStatus> Status = statusOf(Path);
    if (!Status || !Status->IsRegular) {
      std::error_code Code;
      std::string Target = std::filesystem::read_symlink(Path, Code);
      File.Content = Code ? 0 : hashOf(Paths.portableText(Target));
      return;
    }
    File.Content = hashContent(Path, File.Origin, *Status, Paths, Memos);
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
  llvm::erase_if(All, [](StringRef Path) {
    return isOwnFile(Path) || isBuildToolFile(Path);
  });
  llvm::sort(All);
  std::vector<std::optional<BinaryKind>> Kinds(All.size());
  inParallel(All.size(), [&](size_t I) {
    if (isCompiledFile(All[I]) || fs::can_execute(All[I]))
      Kinds[I] = binaryKindOf(All[I]);
  });

  BuildContents Contents;
  for (auto [Path, Kind] : llvm::zip(All, Kinds))
    if (!Kind)
      Contents.Files.push_back(std::move(Path));
    else if (!fs::is_symlink_file(Path))
      Contents.Binaries.emplace_back(std::move(Path), *Kind);
  return Contents;
}

std::vector<FileState> scanLooseFiles(const BuildContents &Build,
                                      const BuildRules &Rules,
                                      const Workspace &Paths, Cache &Memos) {
  std::vector<FileState> Files;
  // In a build inside the source folder, they count as sources.
  if (!pathBelow(Paths.BuildDirectory, Paths.Root))
    for (const std::string &Path : Build.Files)
      if (!Rules.Outputs.contains(Path))
        Files.push_back({Paths.portable(Path), 0, FileOrigin::Loose});
  hashFiles(Files, Paths, Memos);
  return Files;
}

std::vector<FileState> scanFiles(const BuildContents &Build,
                                 const Strings &Wanted, const BuildRules &Rules,
                                 const Workspace &Paths, Cache &Memos) {
  Strings Sources;
  listSources(Paths.Top, Paths.UsesGit, Paths, Sources);
  for (const std::string &Path : Wanted)
    if (fs::is_directory(Path))
      walk(Path, isBuildDirectory, Sources);
    else
      Sources.push_back(Path);

  std::map<std::string, FileOrigin> Origins;
  llvm::StringSet<> Binaries;
  for (const auto &[Path, Kind] : Build.Binaries)
    Binaries.insert(Path);
  // In a build inside the source folder, git or the walk finds both kinds.
  bool IsInSource = pathBelow(Paths.BuildDirectory, Paths.Root).has_value();
  for (const std::string &Path : Build.Files)
    if (Rules.Outputs.contains(Path))
      Origins[Paths.portable(Path)] = FileOrigin::Generated;
    else if (!IsInSource)
      Origins[Paths.portable(Path)] = FileOrigin::Loose;
  for (const std::string &Path : Sources)
    if (!isOwnFile(Path) && !Binaries.contains(Path) &&
        !(IsInSource && isBuildToolFile(Path)) &&
        !StringRef(Path).starts_with(Memos.Path))
      Origins.try_emplace(Paths.portable(Path), FileOrigin::Source);

  std::vector<FileState> Files;
  Files.reserve(Origins.size());
  for (const auto &[Path, Origin] : Origins)
    Files.push_back({Path, 0, Origin});
  hashFiles(Files, Paths, Memos);
  return Files;
}

} // namespace tia
