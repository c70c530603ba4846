#include "selector/snapshot/Project.h"
#include "indexer/systems/CTestPresets.h"
#include "selector/snapshot/FileKinds.h"
#include "selector/snapshot/RevisionBaseline.h"
#include "selector/snapshot/SnapshotCodec.h"
#include "selector/snapshot/Unmatched.h"
#include "support/Files.h"
#include <filesystem>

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
  SelectOptions How{layout()};
  How.Way = Options.Way;
  How.Traces = Traces.Tests.empty() ? nullptr : &Traces;

  How.StaleHelpers = [this] { return staleHelpers(); };
  return How;
}

std::vector<Note> Project::warnings() const {
  std::vector<Note> Found = unmatchedPatterns(
      Config, Now, layout(),
      Options.coversAllTests() ? Coverage::AllTests : Coverage::SomeTests);
  for (const std::string &Text : Reader.Parsed.notes())
    Found.push_back({NoteKind::Quoted, Text});
  for (const Program &P : Now.Programs)
    if (!P.UnusedCases.empty() && Options.coversAllTests())
      Found.push_back({.Kind = NoteKind::UnusedCases,
                       .Subject = P.Path,
                       .Current = P.UnusedCases});
  if (!Traces.Problem.empty())
    Found.push_back({NoteKind::Quoted, Traces.Problem});
  if (Options.UsesTraces && !Options.TraceMapPath.empty() &&
      !statusOf(traceMapPath()))
    Found.push_back({NoteKind::MissingTraceMap, traceMapPath()});
  if (statusOf(Paths.absolute(".tia.yml")))
    Found.push_back({NoteKind::MisnamedSettings, ".tia.yml"});
  if (!Memos.Problem.empty())
    Found.push_back(
        {NoteKind::UnusableIndex, Paths.portable(Memos.Path), Memos.Problem});
  return Found;
}

Selection Project::select(const Baseline &Base,
                          const SelectOptions &How) const {
  Selection Result = selectTests(Now, Base, Config, How);
  llvm::append_range(Result.Notes, warnings());

  return Result;
}

Selection Project::listAll() const {
  Selection Result = listTestsOf(Now);
  Result.Notes = warnings();
  Result.Way = Options.Way;
  for (const Program &P : Now.Programs)
    if (P.IsUnderTest && !P.Problem.empty())
      Result.Notes.push_back({NoteKind::Quoted, P.Problem});
  return Result;
}

Expected<std::vector<Note>> Project::saveSnapshot(StringRef File,
                                                  History Results) const {
  std::vector<Note> Notes;
  size_t Programs = 0;
  for (const Program &P : Now.Programs) {
    Programs += P.IsUnderTest && !P.isScript();

    if (P.IsUnderTest && !P.Problem.empty())
      Notes.push_back({NoteKind::Quoted, P.Problem});
  }
  if (Programs > 0 && Notes.size() >= Programs)
    return failure(Notes.front().Subject);
  Snapshot Saved = Now;
  Saved.Results = std::move(Results);
  if (Error Failed = tia::saveSnapshot(Saved, File))
    return Failed;
  llvm::append_range(Notes, warnings());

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
