#include "selector/snapshot/Project.h"
#include "indexer/systems/CTestPresets.h"
#include "selector/graph/Graphs.h"
#include "selector/snapshot/FileKinds.h"
#include "selector/snapshot/RevisionBaseline.h"
#include "selector/snapshot/SnapshotCodec.h"
#include "selector/snapshot/Unmatched.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include <filesystem>
#include <thread>

namespace tia {

Expected<std::unique_ptr<Project>> Project::open(ProjectOptions Options) {
  if (Error Failed =
          applyTestPreset(Options.Root, Options.Filter, Options.BuildDirectory))
    return Failed;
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

std::string Project::traceMapPath() const {
  return Options.TraceMapPath.empty() ? Paths.display(TraceMapFile)
                                      : Options.TraceMapPath;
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

Baseline Project::storedBaseline(const BaselineChoice &Choice) {
  SnapshotReading How{Choice.OnlyResults};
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
  if (Error Failed = survey())
    return Failed;
  return baseline(Choice);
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
  for (const Program &P : Now.Programs)
    if (!P.UnusedCases.empty() && Options.coversAllTests())
      Found.push_back(Paths.display(P.Path) + " lists " +
                      counted(P.UnusedCases.size(), "test") +
                      " that no entry runs, such as " + P.UnusedCases.front() +
                      ". Check the filters of its entries.");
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

void Project::storeLayers() const {
  if (!Layers)
    return;
  Layout Places = layout();
  Graphs Maker(surroundingsOf(Now, Config, Places), Layers.get());
  inParallel(Now.Programs.size(), GraphThreads, [&](size_t I) {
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
       selectTests(Now, lastRunBaseline(Paths.BuildDirectory), Config, How)
           .Tests)
    if (Test.IsSelected)
      Unproven.insert(Test.id());
  for (const Decision &Test : Chosen.Tests)
    if (Test.IsSelected)
      Unproven.erase(Test.id());
  return Unproven;
}

Error Project::saveAsLastRun(History Results,
                             const std::set<TestId> &Unproven) {
  if (wasRebuilt())
    return failure("a program was rebuilt while its tests ran, so this run is "
                   "not saved. Run again.");
  std::jthread Beside([this] { storeLayers(); });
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
  return saveRun(Saved, Paths.BuildDirectory);
}

} // namespace tia
