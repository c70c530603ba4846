#include "selector/Project.h"
#include "indexer/build/Files.h"
#include "indexer/build/Parallel.h"
#include "indexer/build/Staleness.h"
#include "selector/GraphInputs.h"
#include "selector/TestLists.h"
#include "selector/base/RevisionBaseline.h"
#include "selector/files/FileKinds.h"
#include "selector/frameworks/Framework.h"
#include "selector/graph/Graphs.h"
#include "selector/settings/Unmatched.h"
#include "selector/snapshot/SnapshotCodec.h"
#include <filesystem>
#include <future>

namespace tia {

Expected<std::unique_ptr<Project>> Project::open(ProjectOptions Options) {
  Expected<Workspace> Paths =
      Workspace::find(Options.BuildDirectory, Options.Root);
  if (!Paths)
    return Paths.takeError();
  Expected<Settings> Config = loadSettings(Paths->display(SettingsFile));
  if (!Config)
    return Config.takeError();
  return std::make_unique<Project>(std::move(Options), std::move(*Paths),
                                   std::move(*Config));
}

Project::Project(ProjectOptions Chosen, Workspace Found, Settings Config)
    : Options(std::move(Chosen)), Paths(std::move(Found)),
      Config(std::move(Config)), Memos(Paths.BuildDirectory),
      Rules(readBuildRules(Paths, Options.Filter.Config, &Memos)),
      Reader(Paths, *Rules, Memos, Options.Extraction) {}

static const Framework *frameworkOf(const Program &Subject) {
  for (const Framework *Known : allFrameworks())
    if (Subject.Binaries.front()->Kind == BinaryKind::Executable &&
        Known->isUsedBy(Subject))
      return Known;
  return nullptr;
}

/// Adds the set-up and clean-up of every fixture that Chosen needs.
static void addFixtures(std::vector<Entry> &Chosen, std::vector<Entry> Others) {
  for (size_t Next = 0; Next < Chosen.size(); ++Next)
    for (const std::string &Name :
         Chosen[Next].property("FIXTURES_REQUIRED").vec())
      llvm::erase_if(Others, [&](const Entry &Other) {
        bool Serves =
            llvm::is_contained(Other.property("FIXTURES_SETUP"), Name) ||
            llvm::is_contained(Other.property("FIXTURES_CLEANUP"), Name);
        if (Serves)
          Chosen.push_back(Other);
        return Serves;
      });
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
    addFixtures(Chosen, std::move(Others));
    return Chosen;
  }
  if (!Known || (Options.Programs.empty() && !Known->empty()))
    return Known;
  if (Known->empty() &&
      !(Options.Filter.Labels.empty() && Options.Filter.ExcludedLabels.empty()))
    return failure("CTest has no test with these labels. Check -L and -LE.");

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
    if (Chosen.size() == Before)
      Chosen.push_back({"", {{Path}}});
  }
  addFixtures(Chosen, std::move(*Known));

  if (Options.Programs.empty())
    for (const auto &[Path, Kind] : Contents.Binaries) {
      Program Candidate{Paths.portable(Path)};
      std::vector<const BuiltBinary *> Unused;
      loadBinaries(Candidate, Kind, Unused);
      if (frameworkOf(Candidate) &&
          (!Options.OnlyBuilt || llvm::is_contained(*Options.OnlyBuilt, Path)))
        Chosen.push_back({"", {{Path}}});
    }
  return Chosen;
}

Error Project::addEntry(Entry Added, std::map<std::string, Program> &Programs) {
  if (Added.Run.Words.empty() || Added.Run.Words[0] == "NOT_AVAILABLE")
    return failure(
        "the program of the CTest test " + Added.Name + " is not built. " +
        (Options.Filter.Config.empty() &&
                 !Paths.cmakeVariable("CMAKE_CONFIGURATION_TYPES").empty()
             ? "Choose a configuration with -C."
             : "Build it, or name the programs to test."));
  if (std::string File = realPath(Added.Run.Words[0]);
      Rules->Outputs.contains(File) && !statusOf(File))
    return failure("the program of the test " + Added.Name +
                   " is not built. Build it, or name the programs to test.");
  for (const Framework *Known : allFrameworks())
    for (StringRef Name : Known->harmfulVariables())
      Added.Run.Environment.try_emplace(Name.str(), std::nullopt);
  std::string Path = Paths.portable(realPath(Added.Run.Words[0]));
  Program &Owner = Programs[Path];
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
  auto Check = std::async(std::launch::async, [this] {
    return findStaleness(UnderTest, *Rules, Paths, Memos);
  });
  Error Unlisted = findTests();
  std::optional<Staleness> Stale = Check.get();
  if (Stale && Stale->IsCertain) {
    llvm::consumeError(std::move(Unlisted));
    return failure("the build is stale: " + Stale->Reason + ". Build again.");
  }
  for (Program &P : Now.Programs)
    if (Stale && P.IsUnderTest && P.Problem.empty())
      P.Problem =
          "the build may be stale: " + Stale->Reason +
          ". Build again; if this stays, make the rule touch its output.";
  return Unlisted;
}

void Project::askLoader(ArrayRef<Entry> Entries) {
  llvm::StringMap<std::vector<const Command *>> Runs;
  for (const Entry &E : Entries)
    if (!E.Run.Words.empty())
      Runs[E.Run.Words[0]].push_back(&E.Run);
  const Command Plain;
  std::vector<Loader::Start> Starts;
  for (const auto &[File, Kind] : Contents.Binaries)
    if (Kind != BinaryKind::Archive)
      Starts.push_back({&Reader.read(File, Kind),
                        Runs.contains(File) ? Runs[File].front() : &Plain});
  Reader.Loading.prepare(Starts);
}

Error Project::findPrograms() {
  Contents = listBuildDirectory(Paths, *Rules);
  // CTest answers while the binaries are read, and the libraries that nearly
  // all of them load.
  auto Registered = std::async(std::launch::async, [Own = Paths, this] {
    return readCTestEntries(Own, Options.Filter);
  });
  Reader.readAll(Contents.Binaries);
  for (const auto &[File, Kind] : Contents.Binaries)
    if (Kind == BinaryKind::Executable) {
      llvm::consumeError(
          Reader.librariesOf(Reader.read(File, Kind), {}).takeError());
      break;
    }
  Expected<std::vector<Entry>> Known = Registered.get();
  if (Known)
    askLoader(*Known);
  Expected<std::vector<Entry>> Entries = findEntries(std::move(Known));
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

std::string Project::traceMapPath() const {
  return Options.TraceMapPath.empty() ? Paths.display(TraceMapFile)
                                      : Options.TraceMapPath;
}

bool Project::wasRebuilt() const {
  return stampOf(UnderTest) != UnderTestStamp;
}

Error Project::survey(llvm::function_ref<void()> Meanwhile) {
  if (Options.UsesTraces)
    if (Error Failed = loadTraceMap(traceMapPath()).moveInto(Traces))
      return Failed;
  if (needsRecords(Options.Way) || Rules->Tool.empty())
    if (Error Failed = Reader.Parsed.refresh())
      return Failed;
  auto Sources = std::async(std::launch::async, listSourceTree, Paths);
  if (Error Failed = findPrograms())
    return Failed;
  if (!needsRecords(Options.Way))
    addGraphInputs(Now, *Rules, Paths, Memos);
  auto Beside = std::async(std::launch::async, Meanwhile);
  if (Error Failed = checkRoot())
    return Failed;
  // The programs may write files as they list their tests.
  Sources.wait();
  if (Error Failed = findTestsIfUpToDate())
    return Failed;
  Beside.wait();
  for (const std::string &Script : Rules->Scripts)
    if (std::string Path = Paths.portable(Script); !Path.starts_with('/'))
      Now.BuildScripts.push_back(std::move(Path));
  Now.Files = scan(Sources.get());
  if (std::optional<FileStatus> Self = statusOf("/proc/self/exe");
      Self && Options.StoresLayers && needsRecords(Options.Way))
    Layers = std::make_unique<LayerStore>(Paths.BuildDirectory + "/.tia/layers",
                                          Self->Stamp, Now);
  Memos.flush();
  Memos.prune(Rules->Outputs);
  return Error::success();
}

std::vector<FileState> Project::scan(Strings Sources) {
  // A declared file counts even if git ignores it.
  Strings Wanted = {Paths.absolute(SettingsFile)};
  std::vector<Glob> Globs = declaredFiles(Now, Config);
  llvm::append_range(Globs, Config.Global);
  for (const Glob &Files : Globs)
    if (std::string Path = Paths.absolute(Files.fixedPart());
        !Files.fixedPart().empty() &&
        !StringRef(Paths.portable(Path)).starts_with(BuildPrefix))
      Wanted.push_back(std::move(Path));
  return scanFiles(std::move(Sources), Contents, Wanted, *Rules, Paths, Memos);
}

Layout Project::layout() const {
  Layout Places{std::filesystem::path(Paths.BuildDirectory)
                    .lexically_relative(Paths.Root)};
  for (const std::string &Path : runningWorkflow())
    Places.Workflow.push_back(Paths.portable(joinPath(Paths.Top, Path)));
  Places.IsFromRevision = IsFromRevision;
  Places.Traces = Paths.portable(realPath(traceMapPath()));
  if (StringRef File = Paths.cmakeVariable("CMAKE_TOOLCHAIN_FILE");
      !File.empty())
    Places.Toolchain = Paths.portable(realPath(joinPath(Paths.Root, File)));
  return Places;
}

BaseRequest Project::revisionOf(const BaselineChoice &Choice) const {
  if (Choice.IsLastRun || Choice.OnlyResults || !Choice.SnapshotFile.empty())
    return {};
  BaseRequest Request =
      Choice.Revision.empty() ? baseFromCi() : BaseRequest{Choice.Revision};
  if (Request.Revision.empty())
    Request.Revision = Config.Base;
  return Request;
}

Baseline Project::storedBaseline(const BaselineChoice &Choice) const {
  SnapshotReading How{Choice.OnlyResults, &Now};
  if (Choice.IsLastRun || Choice.SnapshotFile.empty())
    return Choice.UsesLocalResults
               ? lastRunBaseline(Paths.BuildDirectory, How)
               : Baseline{.Problem = "shards need a baseline that they share. "
                                     "Pass --snapshot, --base or --plan."};
  Baseline Base = snapshotBaseline(Choice.SnapshotFile, How);
  if (Choice.UsesLocalResults)
    addLastRunResults(Base, Paths.BuildDirectory);
  return Base;
}

Expected<Baseline> Project::surveyAgainst(const BaselineChoice &Choice) {
  std::optional<Baseline> Stored;
  if (Error Failed = survey([&] {
        if (revisionOf(Choice).Revision.empty())
          Stored = storedBaseline(Choice);
      }))
    return Failed;
  return Stored ? std::move(*Stored) : baseline(Choice);
}

Expected<Baseline> Project::baseline(const BaselineChoice &Choice) {
  BaseRequest Request = revisionOf(Choice);
  if (Request.Revision.empty())
    return storedBaseline(Choice);
  IsFromRevision = true;
  Layout Places = layout();
  Expected<Baseline> Base =
      revisionBaseline(Request, {Now, Config, Places, Paths, *Rules, Reader,
                                 Options.Filter.Config, Options.Extraction,
                                 needsRecords(Options.Way)});
  if (Base && Choice.UsesLocalResults)
    addLastRunResults(*Base, Paths.BuildDirectory);
  return Base;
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

SelectOptions Project::selectOptions() {
  SelectOptions How{layout(),
                    [this](StringRef Path) { return Paths.display(Path); }};
  How.Way = Options.Way;
  How.Traces = Traces.Tests.empty() ? nullptr : &Traces;
  How.Layers = Layers.get();
  How.StaleHelpers = [this] { return staleHelpers(); };
  return How;
}

Strings Project::warnings() const {
  Strings Found = unmatchedPatterns(
      Config, Now, layout(),
      Options.coversAllTests() ? Coverage::AllTests : Coverage::SomeTests);
  llvm::append_range(Found, Reader.Parsed.notes());
  if (!Traces.Problem.empty())
    Found.push_back(Traces.Problem);
  if (Options.UsesTraces && !Options.TraceMapPath.empty() &&
      !statusOf(traceMapPath()))
    Found.push_back("the trace map " + traceMapPath() +
                    " does not exist, so the static graph decides.");
  if (statusOf(Paths.absolute(".tia.yml")))
    Found.emplace_back(".tia.yml is not read. Rename it to .tia.yaml.");
  if (!Memos.Problem.empty())
    Found.push_back(
        "The index " + Paths.display(Paths.portable(Memos.Path)) +
        " cannot be used: " + Memos.Problem +
        ". That only costs time; it is a cache, and safe to delete.");
  return Found;
}

Selection Project::select(const Baseline &Base,
                          const SelectOptions &How) const {
  Selection Result = selectTests(Now, Base, Config, How);
  llvm::append_range(Result.Notes, warnings());
  if (Layers)
    Layers->prune();
  return Result;
}

void Project::storeLayers(size_t Threads) const {
  if (!Layers)
    return;
  Layout Places = layout();
  Graphs Maker(surroundingsOf(Now, Config, Places), Layers.get());
  inParallel(Now.Programs.size(), Threads, [&](size_t I) {
    if (const Program &P = Now.Programs[I]; P.IsUnderTest && P.Problem.empty())
      Maker.prepare(P);
  });
  Layers->prune();
}

Selection Project::listAll() const {
  Selection Result{.Notes = warnings(), .Way = Options.Way};
  for (const Program &P : Now.Programs) {
    if (P.IsUnderTest && !P.Problem.empty())
      Result.Notes.push_back(P.Problem);
    for (const TestCase &Test : P.Tests)
      Result.Tests.push_back({&P, &Test});
  }
  return Result;
}

Expected<Strings> Project::saveSnapshot(StringRef File, History Results) const {
  Strings Notes;
  size_t Programs = 0, Tests = 0;
  for (const Program &P : Now.Programs) {
    Programs += P.IsUnderTest && !P.isScript();
    Tests += P.Tests.size();
    if (P.IsUnderTest && !P.Problem.empty())
      Notes.push_back(P.Problem);
  }
  if (Programs > 0 && Notes.size() >= Programs)
    return failure(Notes.front());
  Snapshot Saved = Now;
  Saved.Results = std::move(Results);
  if (Error Failed = tia::saveSnapshot(Saved, File))
    return Failed;
  llvm::append_range(Notes, warnings());
  Notes.push_back("Saved " + counted(Tests, "test") + " and " +
                  counted(unitsOf(Now).size(), "unit") + " to " + File.str() +
                  ".");
  return Notes;
}

std::set<TestId> Project::unprovenTests(const Selection &Chosen,
                                        const BaselineChoice &Choice) {
  SelectOptions How = selectOptions();
  if (How.Way == Strategy::Convention)
    How.Way = Strategy::Project;
  else if (Choice.SnapshotFile.empty() && revisionOf(Choice).Revision.empty())
    return {};
  std::set<TestId> Unproven;
  for (const Decision &Test :
       selectTests(Now,
                   lastRunBaseline(Paths.BuildDirectory, {.Similar = &Now}),
                   Config, How)
           .Tests)
    if (Test.IsSelected)
      Unproven.insert(Test.id());
  for (const Decision &Test : Chosen.Tests)
    if (Test.IsSelected)
      Unproven.erase(Test.id());
  return Unproven;
}

void Project::prepareLastRun() {
  EncodedRecords = encodeRecords(Now);
  storeLayers(/*Threads=*/1);
}

Error Project::saveAsLastRun(History Results,
                             const std::set<TestId> &Unproven) {
  if (wasRebuilt())
    return failure("a program was rebuilt while its tests ran, so this run is "
                   "not saved. Run again.");
  Snapshot Saved = Now;
  Saved.Results = std::move(Results);
  for (Program &P : Saved.Programs)
    llvm::erase_if(P.Tests, [&](const TestCase &Test) {
      return Unproven.contains({P.Path, Test.Name});
    });
  // What the tests wrote into the build directory is no change for next time.
  Contents = listBuildDirectory(Paths, *Rules);
  llvm::erase_if(Saved.Files, [](const FileState &File) {
    return File.Origin == FileOrigin::Loose;
  });
  llvm::append_range(Saved.Files,
                     scanLooseFiles(Contents, *Rules, Paths, Memos));
  llvm::sort(Saved.Files,
             [](const auto &A, const auto &B) { return A.Path < B.Path; });
  return saveRun(Saved, Paths.BuildDirectory,
                 std::exchange(EncodedRecords, {}));
}

} // namespace tia
