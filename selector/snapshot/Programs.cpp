#include "selector/snapshot/Programs.h"
#include "indexer/platform/Libtool.h"
#include "indexer/scan/IndexUpdate.h"
#include "indexer/systems/Launchers.h"
#include "selector/frameworks/Framework.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <future>

namespace tia {

/// How to ask the loader what the program of E loads.
static Command wayOfLoading(const Entry &E) {
  const Wrapping &Wrapped = E.Wrapped;
  Command Way = E.Run;
  if (!Wrapped.Sysroot.empty())
    Way.Environment["QEMU_LD_PREFIX"] = Wrapped.Sysroot;
  else if (!Wrapped.mentions("LD_"))
    Way.Launcher.clear();
  if (!Wrapped.LibraryPath.empty()) {
    std::optional<std::string> &Path =
        Way.Environment
            .try_emplace("LD_LIBRARY_PATH",
                         StringRef(std::getenv("LD_LIBRARY_PATH")).str())
            .first->second;
    Path = StringRef(Wrapped.LibraryPath + ":" + Path.value_or(""))
               .rtrim(':')
               .str();
  }
  return Way;
}

/// A test starts such a program through libtool's script, if it has one.
static Command wayOfLoadingHelper(StringRef File) {
  Entry Unlisted;
  if (auto [Folder, Name] = File.rsplit("/.libs/"); !Name.empty())
    if (auto Real = programBehindLibtool(joinPath(Folder, Name)))
      Unlisted.Wrapped.LibraryPath = Real->LibraryPath;
  return wayOfLoading(Unlisted);
}

/// Emulated, if not null, is tried for a binary that this machine cannot load.
static void loadBinaries(Project &Opened, Program &Subject, BinaryKind Kind,
                         std::vector<const BuiltBinary *> &Loaded,
                         const Entry *Emulated = nullptr) {
  const BuiltBinary &Own =
      Opened.Reader.read(Opened.Paths.absolute(Subject.Path), Kind);
  std::vector<const BuiltBinary *> All = {&Own};
  // Entries can differ in the libraries that they load.
  std::map<Strings, Command> Ways;
  if (Subject.Entries.empty())
    Ways[{}] = wayOfLoadingHelper(Own.Path);
  for (const Entry &E : Subject.Entries) {
    Command Way = wayOfLoading(E);
    Strings Key = Way.Launcher;
    Key.push_back(Way.Directory);
    for (const auto &[Name, Value] : Way.Environment)
      if (Name.starts_with("LD_"))
        Key.push_back(Name + "=" + Value.value_or(""));
    Ways.try_emplace(Key, std::move(Way));
  }
  for (const Command &Way : llvm::make_second_range(Ways)) {
    auto Libraries = Opened.Reader.librariesOf(Own, Way);
    if (!Libraries && Emulated) {
      llvm::consumeError(Libraries.takeError());
      Libraries = Opened.Reader.librariesOf(Own, wayOfLoading(*Emulated));
    }
    if (!Libraries)
      Subject.Problem =
          Opened.Paths.display(Subject.Path) +
          " cannot be loaded: " + toString(Libraries.takeError()) +
          ". Build or install what it lacks.";
    else
      for (const BuiltBinary *Library : *Libraries)
        if (!llvm::is_contained(All, Library))
          All.push_back(Library);
  }

  for (const BuiltBinary *Built : All) {
    Subject.Binaries.push_back(Built->Content);
    if (Subject.Problem.empty())
      Subject.Problem = Built->Content->Problem;
    if (!llvm::is_contained(Loaded, Built))
      Loaded.push_back(Built);
  }
  bool HasGraph = !needsRecords(Opened.Options.Way) &&
                  Opened.Rules->Outputs.contains(Own.Path);
  if (Subject.Problem.empty() && Own.Content->Units.empty() && !HasGraph)
    Subject.Problem = Opened.Paths.display(Subject.Path) +
                      " has no records. Compile it with Clang and "
                      "-fplugin=libtia.so, and do not strip its .tia section; "
                      "or run `tia index`.";
  assignFramework(Subject, Opened.Config, Opened.Places);
}

/// Adds the prerequisites and the clean-ups that Chosen needs.
static void addNeeded(std::vector<Entry> &Chosen, std::vector<Entry> Others) {
  llvm::StringMap<std::vector<Entry>> ByName;
  for (Entry &Other : Others)
    ByName[Other.Name].push_back(std::move(Other));
  for (size_t Next = 0; Next < Chosen.size(); ++Next) {
    Strings Names = Chosen[Next].Prerequisites;
    llvm::append_range(Names, Chosen[Next].CleanUps);
    for (const std::string &Name : Names)
      llvm::append_range(Chosen, std::exchange(ByName[Name], {}));
  }
}

/// Known are those of the build's runner.
static Expected<std::vector<Entry>>
chooseEntries(Project &Opened, const BuildContents &Contents,
              Expected<std::vector<Entry>> Known) {
  const ProjectOptions &Options = Opened.Options;
  const Workspace &Paths = Opened.Paths;
  if (Known && Known->empty() && Options.Programs.empty() &&
      Options.Filter.Config.empty() &&
      !Paths.cmakeVariable("CMAKE_CONFIGURATION_TYPES").empty() &&
      statusOf(Paths.BuildDirectory + "/CTestTestfile.cmake"))
    return failure(
        "this build has several configurations. Choose one with -C.");
  if (Known && Options.OnlyBuilt && !Known->empty() &&
      Options.Programs.empty()) {
    std::vector<Entry> Chosen, Others;
    for (Entry &E : *Known)
      (!E.Run.Words.empty() &&
               llvm::is_contained(*Options.OnlyBuilt, E.program())
           ? Chosen
           : Others)
          .push_back(std::move(E));
    addNeeded(Chosen, std::move(Others));
    return Chosen;
  }
  if (!Known || (Options.Programs.empty() && !Known->empty()))
    return Known;
  if (Known->empty() &&
      !(Options.Filter.Labels.empty() && Options.Filter.ExcludedLabels.empty()))
    return failure("CTest has no test with these labels. Check -L and -LE.");
  if (Known->empty() && Options.Filter.leavesOutAny() &&
      runnerOf(Paths) != RunnerKind::None)
    return failure("no test matches `" +
                   llvm::join(Options.Filter.options(), " ") + "`.");

  std::vector<Entry> Chosen;
  llvm::StringSet<> Seen;
  for (const std::string &Named : Options.Programs) {
    if (!isRegularFile(Named))
      return failure(
          Named + (statusOf(Named)
                       ? " is not a program. A build directory goes after -p."
                       : " does not exist. Build it first."));
    std::string Path = realPath(Named);
    size_t Before = Chosen.size();
    if (!Seen.insert(Path).second)
      continue;
    llvm::erase_if(*Known, [&](const Entry &E) {
      bool RunsIt = !E.Run.Words.empty() &&
                    (E.program() == Path || realPath(E.Run.Words[0]) == Path);
      if (RunsIt)
        Chosen.push_back(E);
      return RunsIt;
    });
    // Else it would run whole, for want of an entry that the filter leaves.
    if (Chosen.size() == Before && runnerOf(Paths) != RunnerKind::None &&
        !(Options.Filter.Names + Options.Filter.ExcludedNames).empty())
      continue;
    if (Chosen.size() == Before)
      Chosen.push_back({"", {{Path}}});
  }
  addNeeded(Chosen, std::move(*Known));

  if (Options.Programs.empty())
    for (const auto &[Path, Kind] : Contents.Binaries) {
      Program Candidate{Paths.portable(Path)};
      std::vector<const BuiltBinary *> Unused;
      loadBinaries(Opened, Candidate, Kind, Unused);
      if (Candidate.Cases &&
          (!Options.OnlyBuilt || llvm::is_contained(*Options.OnlyBuilt, Path)))
        Chosen.push_back({"", {{Path}}});
    }
  if (runnerOf(Paths) == RunnerKind::None)
    if (Error Failed = filterByName(Chosen, Options.Filter))
      return Failed;
  return Chosen;
}

static Error addEntry(const Project &Opened, Entry Added,
                      std::map<std::string, Program> &Programs) {
  const Workspace &Paths = Opened.Paths;
  const BuildRules &Rules = *Opened.Rules;
  // A prerequisite may yet make the program, and a tool that is not installed
  // fails only its own test.
  std::string Missing =
      Added.IsMissing && !Added.Run.Words.empty()
          ? realPath(joinPath(Added.Run.Directory, Added.Run.Words[0]))
          : "";
  if (Added.Run.Words.empty() || Added.Run.Words[0] == "NOT_AVAILABLE" ||
      StringRef(Added.Run.Words[0]).contains("_NOT_BUILT") ||
      (Added.IsMissing && Added.Prerequisites.empty() &&
       (Rules.Outputs.contains(Missing) ||
        (Rules.Tool.empty() && pathBelow(Paths.BuildDirectory, Missing)))))
    return failure(
        "the program of the CTest test " + Added.Name + " is not built. " +
        (Opened.Options.Filter.Config.empty() &&
                 !Paths.cmakeVariable("CMAKE_CONFIGURATION_TYPES").empty()
             ? "Choose a configuration with -C."
             : "Build it, or name the programs to test."));
  if (std::string File = Added.program();
      !Added.IsMissing && Rules.Outputs.contains(File) && !statusOf(File))
    return failure("the program of the test " + Added.Name + " is not built. " +
                   (Added.Runner == RunnerKind::Automake
                        ? "Build it with `make check TESTS=`."
                        : "Build it, or name the programs to test."));
  for (const Framework *Known : allFrameworks())
    for (StringRef Name : Known->harmfulVariables())
      Added.Run.Environment.try_emplace(Name.str(), std::nullopt);
  std::string Path =
      Paths.portable(Added.IsMissing ? Missing : Added.program());
  Program &Owner = Programs[Path];
  if (Added.IsMissing)
    Owner.Problem = "CTest cannot find " + Added.Run.Words[0] +
                    ". Build or install it, unless a test makes it.";
  Owner.Path = Path;
  Owner.IsUnderTest = true;
  Owner.Entries.push_back(std::move(Added));
  return Error::success();
}

/// Bazel starts tia once for each test, and is still building the others. Any
/// other program that the test starts then counts by its content.
static BuildContents binariesNamedBy(ArrayRef<Entry> Entries,
                                     const Workspace &Paths) {
  BuildContents Contents;
  for (const Entry &Test : Entries)
    for (const std::string &Word : Test.Run.Words)
      if (std::string File = realPath(joinPath(Test.Run.Directory, Word));
          pathBelow(Paths.BuildDirectory, File) &&
          binaryKindOf(File) == BinaryKind::Executable)
        Contents.Binaries.emplace_back(File, BinaryKind::Executable);
  return Contents;
}

Expected<Survey> findPrograms(Project &Opened) {
  Workspace &Paths = Opened.Paths;
  BinaryReader &Reader = Opened.Reader;
  Survey Found;
  const BuildContents &Contents = Found.Contents =
      Paths.Bazel && Opened.Options.Entries
          ? binariesNamedBy(*Opened.Options.Entries, Paths)
          : listBuildDirectory(Paths, *Opened.Rules);
  // CTest answers while the binaries are read, and the libraries that nearly
  // all of them load.
  auto Registered = std::async(std::launch::async, [Own = Paths, &Opened] {
    return Opened.Options.Entries
               ? Expected<std::vector<Entry>>(*Opened.Options.Entries)
               : readEntries(Own, Opened.Options.Filter);
  });
  Reader.readAll(Contents.Binaries);
  updateIndex(Contents, Reader, *Opened.Rules, Paths, Opened.Memos);
  for (const auto &[File, Kind] : Contents.Binaries)
    if (Kind == BinaryKind::Executable) {
      llvm::consumeError(
          Reader.librariesOf(Reader.read(File, Kind), {}).takeError());
      break;
    }
  llvm::StringMap<BinaryKind> Built;
  for (const auto &[File, Kind] : Contents.Binaries)
    Built[Paths.portable(File)] = Kind;
  auto SeeThrough = [&](Entry &Test) {
    seeThroughLaunchers(Test, Paths, [&](StringRef File) {
      auto Known = Built.find(Paths.portable(File));
      return Known != Built.end() && Known->second == BinaryKind::Executable;
    });
  };
  Expected<std::vector<Entry>> Entries = Registered.get();
  if (Entries)
    llvm::for_each(*Entries, SeeThrough);
  if (Entries = chooseEntries(Opened, Contents, std::move(Entries)); !Entries)
    return Entries.takeError();
  for (Entry &Test : *Entries)
    if (Test.Name.empty())
      SeeThrough(Test);
  std::map<std::string, Program> Programs;
  for (Entry &Added : *Entries)
    if (Error Failed = addEntry(Opened, std::move(Added), Programs))
      return Failed;

  // What CTest starts from outside the build is an interpreter.
  const Entry *Emulated = nullptr;
  for (auto &[Path, Subject] : Programs) {
    for (const Entry &Test : Subject.Entries)
      Emulated = Test.Wrapped.Sysroot.empty() ? Emulated : &Test;
    std::string File = Paths.absolute(Path);
    bool IsBuilt = Built.contains(Path);
    if ((IsBuilt ? Built[Path] : binaryKindOf(File)) ==
            BinaryKind::Executable &&
        (IsBuilt || Subject.Entries.front().Name.empty() ||
         (!Path.starts_with('/') &&
          !Reader.read(File, BinaryKind::Executable).Content->Units.empty())))
      loadBinaries(Opened, Subject, BinaryKind::Executable, Found.UnderTest);
  }
  for (const auto &[File, Kind] : Contents.Binaries)
    if (auto [Helper, IsNew] = Programs.try_emplace(Paths.portable(File));
        IsNew) {
      Helper->second.Path = Helper->first;
      loadBinaries(Opened, Helper->second, Kind, Found.Helpers, Emulated);
    }
  for (Program &Subject : llvm::make_second_range(Programs))
    Found.Programs.push_back(std::move(Subject));
  return Found;
}

} // namespace tia
