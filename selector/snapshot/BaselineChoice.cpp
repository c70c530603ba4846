#include "selector/snapshot/BaselineChoice.h"
#include "selector/snapshot/RevisionBaseline.h"
#include "selector/snapshot/SnapshotCodec.h"

namespace tia {

BaseRequest revisionOf(const BaselineChoice &Choice, const Project &Opened) {
  if (Choice.IsLastRun || Choice.OnlyResults || !Choice.SnapshotFile.empty())
    return {};
  BaseRequest Request{Choice.Revision};
  if (Request.Revision.empty() &&
      !(Opened.Shared.isSet() && Opened.Options.UsesPasses))
    Request = baseFromCi();
  if (Request.Revision.empty())
    Request.Revision = Opened.Config.Base;
  return Request;
}

static Baseline storedBaseline(const BaselineChoice &Choice,
                               const Workspace &Paths) {
  SnapshotReading How{Choice.OnlyResults};
  if (Choice.IsLastRun || Choice.SnapshotFile.empty())
    return Choice.UsesLocalResults
               ? lastRunBaseline(Paths.BuildDirectory, How)
               : Baseline{.Problem = "shards need a baseline that they share. "
                                     "Pass --snapshot, --base or --plan.",
                          .IsAbsent = true};
  Baseline Base = snapshotBaseline(Choice.SnapshotFile, How);
  if (Choice.UsesLocalResults)
    addLastRunResults(Base, Paths.BuildDirectory);
  return Base;
}

Expected<Baseline> loadBaseline(Project &Opened, const Snapshot &Current,
                                const BaselineChoice &Choice) {
  BaseRequest Request = revisionOf(Choice, Opened);
  if (Request.Revision.empty())
    return storedBaseline(Choice, Opened.Paths);
  const ProjectOptions &Options = Opened.Options;
  Layout Places = Opened.Places;
  Places.IsFromRevision = true;
  Expected<Baseline> Base = revisionBaseline(
      Request, {Current, Opened.Config, Places, Opened.Paths, *Opened.Rules,
                Opened.Reader, Opened.Memos, Options.Filter.Config,
                Options.Extraction, needsRecords(Options.Way)});
  if (!Base)
    return Base;
  Base->IsFromRevision = true;
  if (Choice.UsesLocalResults)
    addLastRunResults(*Base, Opened.Paths.BuildDirectory);
  return Base;
}

Error saveAsSnapshot(const Snapshot &Current, History Results, StringRef File) {
  size_t Programs = 0;
  Strings Problems;
  for (const Program &P : Current.Programs) {
    Programs += P.IsUnderTest && !P.isScript();
    if (P.IsUnderTest && !P.Problem.empty())
      Problems.push_back(P.Problem);
  }
  if (Programs > 0 && Problems.size() >= Programs)
    return failure(Problems.front());
  Snapshot Saved = Current;
  Saved.Results = std::move(Results);
  return saveSnapshot(Saved, File);
}

Error saveAsLastRun(Project &Opened, const Survey &Current, History Results,
                    const std::set<TestId> &Unproven) {
  if (wasRebuilt(Current))
    return failure("a program was rebuilt while its tests ran, so this run is "
                   "not saved. Run again.");

  Snapshot Saved = Current;
  Saved.Results = std::move(Results);
  for (Program &P : Saved.Programs)
    llvm::erase_if(P.Tests, [&](const TestCase &Test) {
      return Unproven.contains({P.Path, Test.Name});
    });
  Saved.Files = withoutTestOutputs(Current.Files, Current.Wanted, Current.Named,
                                   *Opened.Rules, Opened.Paths, Opened.Memos);
  return saveRun(Saved, Opened.Paths.BuildDirectory);
}

} // namespace tia
