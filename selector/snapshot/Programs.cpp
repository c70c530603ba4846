#include "selector/snapshot/Programs.h"
#include "selector/frameworks/Framework.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <future>

namespace tia {

static void loadBinaries(Project &Opened, Program &Subject, BinaryKind Kind,
                         std::vector<const BuiltBinary *> &Loaded) {
  const BuiltBinary &Own =
      Opened.Reader.read(Opened.Paths.absolute(Subject.Path), Kind);
  std::vector<const BuiltBinary *> All = {&Own};
  // Entries can differ in the libraries that they load.
  std::map<Strings, Command> Ways;
  if (Subject.Entries.empty())
    Ways[{}];
  for (const Entry &E : Subject.Entries) {
    Strings Key = {E.Run.Directory};
    for (const auto &[Name, Value] : E.Run.Environment)
      if (Name.starts_with("LD_"))
        Key.push_back(Name + "=" + Value.value_or(""));
    Ways.try_emplace(Key, E.Run);
  }
  for (const Command &Way : llvm::make_second_range(Ways)) {
    auto Libraries = Opened.Reader.librariesOf(Own, Way);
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
               llvm::is_contained(*Options.OnlyBuilt, realPath(E.Run.Words[0]))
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
      bool RunsIt = !E.Run.Words.empty() && realPath(E.Run.Words[0]) == Path;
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
  if (std::string File = realPath(Added.Run.Words[0]);
      !Added.IsMissing && Rules.Outputs.contains(File) && !statusOf(File))
    return failure("the program of the test " + Added.Name +
                   " is not built. Build it, or name the programs to test.");
  for (const Framework *Known : allFrameworks())
    for (StringRef Name : Known->harmfulVariables())
      Added.Run.Environment.try_emplace(Name.str(), std::nullopt);
  std::string Path =
      Paths.portable(Added.IsMissing ? Missing : realPath(Added.Run.Words[0]));
  Program &Owner = Programs[Path];
  if (Added.IsMissing)
    Owner.Problem = "CTest cannot find " + Added.Run.Words[0] +
                    ". Build or install it, unless a test makes it.";
  Owner.Path = Path;
  Owner.IsUnderTest = true;
  Owner.Entries.push_back(std::move(Added));
  return Error::success();
}

Expected<Survey> findPrograms(Project &Opened) {
  Workspace &Paths = Opened.Paths;
  BinaryReader &Reader = Opened.Reader;
  Survey Found;
  const BuildContents &Contents = Found.Contents =
      listBuildDirectory(Paths, *Opened.Rules);
  // CTest answers while the binaries are read, and the libraries that nearly
  // all of them load.
  auto Registered = std::async(std::launch::async, [Own = Paths, &Opened] {
    return Opened.Options.Entries
               ? Expected<std::vector<Entry>>(*Opened.Options.Entries)
               : readEntries(Own, Opened.Options.Filter);
  });
  Reader.readAll(Contents.Binaries);
  for (const auto &[File, Kind] : Contents.Binaries)
    if (Kind == BinaryKind::Executable) {
      llvm::consumeError(
          Reader.librariesOf(Reader.read(File, Kind), {}).takeError());
      break;
    }
  Expected<std::vector<Entry>> Entries =
      chooseEntries(Opened, Contents, Registered.get());
  if (!Entries)
    return Entries.takeError();
  std::map<std::string, Program> Programs;
  for (Entry &Added : *Entries)
    if (Error Failed = addEntry(Opened, std::move(Added), Programs))
      return Failed;

  // What CTest starts from outside the build is an interpreter.
  llvm::StringMap<BinaryKind> Built;
  for (const auto &[File, Kind] : Contents.Binaries)
    Built[Paths.portable(File)] = Kind;
  for (auto &[Path, Subject] : Programs) {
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
      loadBinaries(Opened, Helper->second, Kind, Found.Helpers);
    }
  for (Program &Subject : llvm::make_second_range(Programs))
    Found.Programs.push_back(std::move(Subject));
  return Found;
}

} // namespace tia
