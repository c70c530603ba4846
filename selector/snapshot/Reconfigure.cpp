#include "selector/snapshot/Reconfigure.h"
#include "indexer/scan/FileScan.h"
#include "selector/snapshot/CTestScripts.h"
#include "selector/snapshot/FileKinds.h"
#include "support/Process.h"
#include "support/Strings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <filesystem>

namespace tia {
namespace {

namespace disk = std::filesystem;

struct CacheEntry {
  std::string Type;
  std::string Value;
};
using CacheEntries = std::map<std::string, CacheEntry>;

/// Those that a user can set.
CacheEntries readCacheEntries(const std::string &BuildDirectory) {
  CacheEntries Entries;
  std::string Text = readText(BuildDirectory + "/CMakeCache.txt");
  for (StringRef Line : llvm::split(Text, '\n')) {
    auto [Key, Value] = Line.split('=');
    auto [Name, Type] = Key.rsplit(':');
    // A shared download folder would be switched to the base's versions.
    if (!Line.starts_with("#") && !Line.starts_with("//") &&
        !llvm::is_contained({"", "INTERNAL", "STATIC"}, Type) &&
        !llvm::is_contained({"CMAKE_MAKE_PROGRAM", "FETCHCONTENT_BASE_DIR"},
                            Name))
      Entries[Name.trim('"').str()] = {Type.str(), Value.str()};
  }
  return Entries;
}

class Configurer {
public:
  Configurer(const ReconfigureRequest &Request, Workspace &Paths,
             const std::string &Folder)
      : Request(Request), Paths(Paths), Folder(Folder),
        Source(Folder + "/source"), Build(Folder + "/build") {}

  Expected<Configurations> run(FileOverlay &Overlay) {
    Configurations Both;
    if (Error Failed = configureToday())
      return Failed;
    if (Error Failed = read(Both.Current))
      return Failed;
    if (Error Failed = configure(Overlay))
      return Failed;
    if (Error Failed = read(Both.Base))
      return Failed;

    for (const std::string &Path : llvm::make_first_range(Both.Current.Files))
      if (!Both.Base.Files.contains(Path))
        Overlay.try_emplace(Path, std::nullopt);
    for (const auto &[Path, Content] : Both.Base.Files) {
      auto Current = Both.Current.Files.find(Path);
      if (Current != Both.Current.Files.end() && Current->second == Content)
        continue;
      std::string File = Folder + "/generated" + llvm::utostr(Overlay.size());
      if (!Overlay.try_emplace(Path, File).second)
        continue;
      if (Error Failed = writeAtomically(File, toReal(readText(Copies[Path]))))
        return Failed;
    }
    return Both;
  }

private:
  /// Configures today's sources as the real build is.
  Error configureToday() {
    CacheEntries Real = readCacheEntries(Paths.BuildDirectory);
    for (const auto &[Name, Entry] : Real)
      if (Entry.Type == "UNINITIALIZED" || Name.ends_with("_COMPILER") ||
          Name == "CMAKE_TOOLCHAIN_FILE" || Name == "CMAKE_PREFIX_PATH" ||
          Name.starts_with("FETCHCONTENT_SOURCE_DIR"))
        Given[Name] = Entry;
    CacheEntries Certain = Given;
    if (Error Failed = giveWhatDiffers(Real))
      return Failed;
    return dropDerivedValues(Certain) ? giveWhatDiffers(Real)
                                      : Error::success();
  }

  /// `option(CHECKS "" ${DEVELOPER})` differs from its first default too, when
  /// the user chose only DEVELOPER. Such a value comes back by itself once it
  /// is taken out of the cache. Gives whether CMake was asked about any.
  bool dropDerivedValues(const CacheEntries &Certain) {
    if (Given.size() < Certain.size() + 2)
      return false;
    std::string Scripts;
    for (const std::string &Path : Request.Sources)
      if (isBuildSystemFile(Path))
        Scripts += readText(Path);
    std::vector<StringRef> Words = identifiersIn(Scripts);
    bool HasAsked = false;
    for (const auto &[Name, Entry] : CacheEntries(Given)) {
      // A script may compute the names of its own options, but not CMake's.
      if (Certain.contains(Name) ||
          (Name.starts_with("CMAKE_") && !llvm::is_contained(Words, Name)))
        continue;
      HasAsked = true;
      Given.erase(Name);
      if (llvm::errorToBool(runCMake({"-U" + Name}, "today's")) ||
          toReal(readCacheEntries(Build)[Name].Value) != Entry.Value)
        Given[Name] = Entry;
    }
    return HasAsked;
  }

  /// The cache does not say which values the user chose. Passing them all would
  /// hide a changed default, so only those are passed that come out otherwise.
  Error giveWhatDiffers(const CacheEntries &Real) {
    for (;;) {
      Error Failed = configure({});
      size_t Before = Given.size();
      for (const auto &[Name, Entry] : readCacheEntries(Build))
        if (auto Own = Real.find(Name);
            Own != Real.end() && Own->second.Value != toReal(Entry.Value))
          Given.insert(*Own);
      if (Given.size() == Before)
        return Failed;
      llvm::consumeError(std::move(Failed));
    }
  }

  Error layOut(const FileOverlay &Overlay) {
    std::error_code Code;
    disk::remove_all(Source, Code);
    disk::remove_all(Build, Code);
    FileOverlay All = Overlay;
    for (const std::string &Path : Request.Sources)
      All.try_emplace(Path, Path);
    for (const auto &[Path, From] : All) {
      if (!From || !pathBelow(Paths.Top, Path))
        continue;
      disk::path To = toCopy(Path);
      disk::create_directories(To.parent_path(), Code);
      bool IsOld = *From != Path;
      if (IsOld && Request.Links.contains(Path))
        disk::create_symlink(readText(*From), To, Code);
      else
        disk::copy(*From, To, disk::copy_options::copy_symlinks, Code);
      if (!Code && IsOld && Request.Executables.contains(Path))
        disk::permissions(To, disk::perms::owner_exec, disk::perm_options::add,
                          Code);
      if (Code && Code != std::errc::no_such_file_or_directory &&
          Code != std::errc::file_exists)
        return failure("cannot copy " + Path + ": " + Code.message());
    }
    return Error::success();
  }

  Error configure(const FileOverlay &Overlay) {
    if (Error Failed = layOut(Overlay))
      return Failed;
    return runCMake({}, Overlay.empty() ? "today's" : "the base's");
  }

  Error runCMake(const Strings &More, StringRef Whose) {
    // The commands are read from Ninja's files, whatever the real build uses.
    StringRef Generator = Paths.cmakeVariable("CMAKE_GENERATOR");
    Command Run{{Paths.cmakeVariable("CMAKE_COMMAND").str(), "-S",
                 toCopy(realPath(Paths.cmakeVariable("CMAKE_HOME_DIRECTORY"))),
                 "-B", Build, "-G",
                 Generator.starts_with("Ninja") ? Generator.str() : "Ninja"},
                Folder};
    llvm::append_range(Run.Words, More);
    for (const auto &[Name, Entry] : Given) {
      // A setting may name a script that has changed.
      Strings Items;
      for (StringRef Item : llvm::split(Entry.Value, ';'))
        Items.push_back(pathBelow(Paths.Top, Item) && statusOf(toCopy(Item))
                            ? toCopy(Item)
                            : Item.str());
      Run.Words.push_back("-D" + Name + ":" + Entry.Type + "=" +
                          llvm::join(Items, ";"));
    }
    Expected<Outcome> Result = runProcess(Run);
    if (!Result)
      return Result.takeError();
    if (Result->succeeded())
      return Error::success();
    llvm::SmallVector<StringRef> Words;
    llvm::SplitString(StringRef(Result->Output)
                          .split("CMake Error")
                          .second.split("\n\n")
                          .first.take_front(300),
                      Words);
    return failure("CMake failed on a copy of " + Whose + " sources " +
                   toReal(llvm::join(Words, " ")));
  }

  Error read(Configuration &Result) {
    Expected<Workspace> Copy = Workspace::find(Build, "");
    if (!Copy)
      return Copy.takeError();
    std::unique_ptr<BuildRules> Rules = readBuildRules(*Copy, Request.Config);
    Expected<std::vector<CompileStep>> Steps = readCompileSteps(*Rules, *Copy);
    if (!Steps)
      return Steps.takeError();
    for (CompileStep &Step : *Steps) {
      for (std::string *Text : {&Step.Directory, &Step.Source, &Step.Object})
        *Text = toReal(*Text);
      Step.Words = toReal(Step.Words);
      Result.Compiles[Step.Object] = Step;
    }
    for (const auto &[Output, Step] : Rules->Steps)
      if (!Result.Compiles.contains(toReal(Output)))
        Result.Commands[toReal(Output)] = toReal(splitWords(Step.Command));

    Result.TestScripts = toReal(scriptsThatCTestRuns(Build));

    // CMake may also copy a prebuilt library or object.
    BuildContents Made = listBuildDirectory(*Copy, *Rules);
    Strings Files = std::move(Made.Files);
    llvm::append_range(Files, Made.Objects);
    llvm::append_range(Files, llvm::make_first_range(Made.Binaries));
    std::error_code Code;
    for (const std::string &Top : {Source, Build})
      for (disk::recursive_directory_iterator It(Top, Code), End;
           It != End && !Code; It.increment(Code)) {
        StringRef Path = It->path().native(),
                  Name = llvm::sys::path::filename(Path);
        if (Top == Build && It->is_symlink(Code))
          Result.Links[toReal(Path)] = disk::read_symlink(It->path(), Code);
        else if (Name == "CTestTestfile.cmake")
          readTests(Path, Result);
        else if (Name.contains("_include") && Name.ends_with(".cmake") &&
                 Top == Build)
          Result.Discovery[Path.str()] = hashOf(readText(Path));
        else if (Top == Source || Name.starts_with("cmake_pch.") ||
                 Name.ends_with(".rsp") || Path.contains("/Unity/") ||
                 (Path.contains("_autogen.dir/") &&
                  Name.ends_with("Info.json")))
          Files.push_back(Path.str());
      }
    for (const std::string &File : Files)
      if (std::optional<FileStatus> Status = statusOf(File);
          Status && Status->IsRegular &&
          !StringRef(File).contains("-subbuild/")) {
        Result.Files[toReal(File)] =
            combine(hashOf(readText(File)), Status->IsExecutable);
        Copies[toReal(File)] = File;
      }
    return Error::success();
  }

  /// Without the places in CMake's files, which move with any edit.
  static void readTests(StringRef File, Configuration &Result) {
    std::string Text = readText(File), Name;
    for (StringRef Line : llvm::split(Text, '\n')) {
      Line = Line.ltrim();
      if (Line.consume_front("add_test(") ||
          Line.consume_front("set_tests_properties("))
        Name = Line.starts_with("[=") ? Line.ltrim("[=").split("]=").first
                                      : Line.split(' ').first.trim('"');
      else if (Line.starts_with("subdirs(") || Line.starts_with("include(") ||
               Line.starts_with("#"))
        continue;
      Result.Tests[Name] += Line.split("_BACKTRACE_TRIPLES").first;
    }
  }

  std::string toCopy(StringRef Real) const {
    return joinPath(Source, pathBelow(Paths.Top, Real).value_or(Real));
  }
  std::string toReal(StringRef Text) const {
    return replaceAll(replaceAll(Text, Source, Paths.Top), Build,
                      Paths.BuildDirectory);
  }
  Strings toReal(Strings Words) const {
    for (std::string &Word : Words)
      Word = toReal(Word);
    return Words;
  }

  const ReconfigureRequest &Request;
  Workspace &Paths;
  const std::string Folder, Source, Build;
  CacheEntries Given;
  /// By real path.
  std::map<std::string, std::string> Copies;
};

} // namespace

Expected<Configurations> configureBoth(const ReconfigureRequest &Request,
                                       FileOverlay &Overlay, Workspace &Paths,
                                       const ScratchFolder &Scratch) {
  if (!pathBelow(Paths.Top,
                 realPath(Paths.cmakeVariable("CMAKE_HOME_DIRECTORY"))))
    return failure("the top CMakeLists.txt is outside the repository");
  return Configurer(Request, Paths, Scratch.Path).run(Overlay);
}

} // namespace tia
