// The part of Project that reads the present build into a snapshot.
#include "indexer/scan/Staleness.h"
#include "selector/frameworks/Framework.h"
#include "selector/snapshot/FileClasses.h"
#include "selector/snapshot/GraphInputs.h"
#include "selector/snapshot/Project.h"
#include "selector/snapshot/SnapshotCodec.h"
#include "selector/snapshot/TestLists.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <future>
#include <thread>

namespace tia {

static const Framework *frameworkOf(const Program &Subject) {
  for (const Framework *Known : allFrameworks())
    if (Subject.Binaries.front()->Kind == BinaryKind::Executable &&
        Known->isUsedBy(Subject))
      return Known;
  return nullptr;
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

Expected<std::vector<Entry>>
Project::findEntries(Expected<std::vector<Entry>> Known) {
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
      loadBinaries(Candidate, Kind, Unused);
      if (frameworkOf(Candidate) &&
          (!Options.OnlyBuilt || llvm::is_contained(*Options.OnlyBuilt, Path)))
        Chosen.push_back({"", {{Path}}});
    }
  if (runnerOf(Paths) == RunnerKind::None)
    if (Error Failed = filterByName(Chosen, Options.Filter))
      return Failed;
  return Chosen;
}

Error Project::addEntry(Entry Added, std::map<std::string, Program> &Programs) {
  // A prerequisite may yet make the program, and a tool that is not installed
  // fails only its own test.
  std::string Missing =
      Added.IsMissing && !Added.Run.Words.empty()
          ? realPath(joinPath(Added.Run.Directory, Added.Run.Words[0]))
          : "";
  if (Added.Run.Words.empty() || Added.Run.Words[0] == "NOT_AVAILABLE" ||
      StringRef(Added.Run.Words[0]).contains("_NOT_BUILT") ||
      (Added.IsMissing && Added.Prerequisites.empty() &&
       (Rules->Outputs.contains(Missing) ||
        (Rules->Tool.empty() && pathBelow(Paths.BuildDirectory, Missing)))))
    return failure(
        "the program of the CTest test " + Added.Name + " is not built. " +
        (Options.Filter.Config.empty() &&
                 !Paths.cmakeVariable("CMAKE_CONFIGURATION_TYPES").empty()
             ? "Choose a configuration with -C."
             : "Build it, or name the programs to test."));
  if (std::string File = realPath(Added.Run.Words[0]);
      !Added.IsMissing && Rules->Outputs.contains(File) && !statusOf(File))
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

void Project::loadBinaries(Program &Subject, BinaryKind Kind,
                           std::vector<const BuiltBinary *> &Loaded) {
  const BuiltBinary &Own = Reader.read(Paths.absolute(Subject.Path), Kind);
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
    auto Libraries = Reader.librariesOf(Own, Way);
    if (!Libraries)
      Subject.Problem = Paths.display(Subject.Path) + " cannot be loaded: " +
                        toString(Libraries.takeError()) +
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
  bool HasGraph =
      !needsRecords(Options.Way) && Rules->Outputs.contains(Own.Path);
  if (Subject.Problem.empty() && Own.Content->Units.empty() && !HasGraph)
    Subject.Problem = Paths.display(Subject.Path) +
                      " has no records. Compile it with Clang and "
                      "-fplugin=libtia.so, and do not strip its .tia section; "
                      "or run `tia index`.";
  if (const Framework *Known = frameworkOf(Subject))
    Subject.Framework = Known->name();
}

static Hash stampOf(ArrayRef<const BuiltBinary *> Binaries) {
  Hash Stamp = 0;
  for (const BuiltBinary *Built : Binaries)
    Stamp = combine(Stamp, statusOf(Built->Path).value_or(FileStatus()).Stamp);
  return Stamp;
}

Error Project::checkRoot() const {
  std::vector<const Record *> Units = unitsOf(Now);
  if (!Units.empty() && llvm::all_of(Units, [](const Record *Unit) {
        return Unit->mainFile().starts_with("/");
      }))
    return failure("none of the sources, such as " + Units.front()->mainFile() +
                   ", is below " + Paths.Root +
                   ". Name the source folder with --root.");
  return Error::success();
}

Error Project::findTestsIfUpToDate() {
  // A stale build may be why a program cannot list its tests.
  std::vector<Program *> Sound;
  for (Program &P : Now.Programs)
    if (P.IsUnderTest && P.Problem.empty())
      Sound.push_back(&P);
  std::string Unlisted;
  std::optional<Staleness> Stale =
      findStaleness(UnderTest, *Rules, Paths, Memos,
                    [&] { Unlisted = toString(findTests()); });
  if (Stale && Stale->IsCertain)
    return failure("the build is stale: " + Stale->Reason + ". Build again.");
  if (Stale)
    for (Program *P : Sound)
      P->Problem =
          "the build may be stale: " + Stale->Reason +
          ". Build again; if this stays, make the rule touch its output.";
  return Unlisted.empty() ? Error::success() : failure(Unlisted);
}

Error Project::findPrograms() {
  Contents = listBuildDirectory(Paths, *Rules);
  // CTest answers while the binaries are read, and the libraries that nearly
  // all of them load.
  auto Registered = std::async(std::launch::async, [Own = Paths, this] {
    return readEntries(Own, Options.Filter);
  });
  Reader.readAll(Contents.Binaries);
  for (const auto &[File, Kind] : Contents.Binaries)
    if (Kind == BinaryKind::Executable) {
      llvm::consumeError(
          Reader.librariesOf(Reader.read(File, Kind), {}).takeError());
      break;
    }
  Expected<std::vector<Entry>> Entries = findEntries(Registered.get());
  if (!Entries)
    return Entries.takeError();
  std::map<std::string, Program> Programs;
  for (Entry &Added : *Entries)
    if (Error Failed = addEntry(std::move(Added), Programs))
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
      loadBinaries(Subject, BinaryKind::Executable, UnderTest);
  }
  UnderTestStamp = stampOf(UnderTest);
  for (const auto &[File, Kind] : Contents.Binaries)
    if (auto [Helper, IsNew] = Programs.try_emplace(Paths.portable(File));
        IsNew) {
      Helper->second.Path = Helper->first;
      loadBinaries(Helper->second, Kind, Helpers);
    }
  for (Program &Subject : llvm::make_second_range(Programs))
    Now.Programs.push_back(std::move(Subject));

  return Error::success();
}

Error Project::findTests() {
  for (const Program &P : Now.Programs)
    if (const Framework *Known =
            P.IsUnderTest ? frameworkNamed(P.Framework) : nullptr)
      for (const std::string &Word : Options.Arguments)
        if (Known->isReservedOption(Word))
          return failure("tia passes " + StringRef(Word).split('=').first +
                         " to " + Known->name() +
                         " itself. Drop it, or run the program directly.");
  if (Error Failed =
          listTests(Now.Programs, Paths, Options.Arguments, Options.Jobs))
    return Failed;
  if (llvm::all_of(Now.Programs,
                   [](const Program &P) { return P.Tests.empty(); }))
    return failure("found no tests in " +
                   Paths.display(Paths.portable(Paths.BuildDirectory)) +
                   ". Build them first, or name the test programs.");
  return Error::success();
}

Error Project::surveyTests() {
  if (Error Failed = findPrograms())
    return Failed;
  return findTests();
}

bool Project::wasRebuilt() const {
  return stampOf(UnderTest) != UnderTestStamp;
}

Error Project::survey() {
  if (Options.UsesTraces)
    if (Error Failed = loadTraceMap(traceMapPath()).moveInto(Traces))
      return Failed;
  if (needsRecords(Options.Way) || Rules->Tool.empty())
    if (Error Failed = Reader.Parsed.refresh())
      return Failed;
  if (Error Failed = findPrograms())
    return Failed;
  if (!needsRecords(Options.Way))
    addGraphInputs(Now, *Rules, Paths, Memos);
  if (Error Failed = checkRoot())
    return Failed;
  std::jthread Beside;
  if (Options.Next == Sequel::RunAll)
    Beside = std::jthread([this] { Now.Files = scan(); });
  if (Error Failed = findTestsIfUpToDate())
    return Failed;
  for (const std::string &Script : Rules->Scripts)
    if (std::string Path = Paths.portable(Script); !Path.starts_with('/'))
      Now.BuildScripts.push_back(std::move(Path));
  if (Beside.joinable())
    Beside.join();
  // A comparison must see the files that the programs write as they start.
  if (Options.Next != Sequel::RunAll)
    Now.Files = scan();
  Memos.flush();
  Memos.prune(Rules->Outputs);
  return Error::success();
}

std::vector<FileState> Project::scan() {
  // A declared file counts even if git ignores it.
  Strings Wanted = {Paths.absolute(SettingsFile)};
  std::vector<Glob> Globs = declaredFiles(Now, Config);
  llvm::append_range(Globs, Config.Global);
  for (const Glob &Files : Globs)
    if (std::string Path = Paths.absolute(Files.fixedPart());
        !Files.fixedPart().empty() &&
        !StringRef(Paths.portable(Path)).starts_with(BuildPrefix))
      Wanted.push_back(std::move(Path));
  return scanFiles(Contents, Wanted, *Rules, Paths, Memos);
}

const std::string &Project::staleHelpers() {
  std::call_once(HasCheckedHelpers, [&] {
    // What a removed target left behind would be stale for ever.
    std::vector<const BuiltBinary *> Current = Helpers;
    llvm::erase_if(Current, [&](const BuiltBinary *Built) {
      return !Rules->Tool.empty() && !Rules->Outputs.contains(Built->Path);
    });
    if (auto Stale = findStaleness(Current, *Rules, Paths, Memos))
      StaleHelpers = Stale->Reason;
  });
  return StaleHelpers;
}

} // namespace tia
