// A built project on disk, read into a snapshot.
#ifndef TIA_SELECTOR_SNAPSHOT_PROJECT_H
#define TIA_SELECTOR_SNAPSHOT_PROJECT_H

#include "indexer/scan/BinaryReader.h"
#include "indexer/scan/Extraction.h"
#include "indexer/scan/FileScan.h"
#include "selector/select/Selection.h"
#include "selector/snapshot/Revision.h"
#include <set>

namespace tia {

/// What follows a survey, which can do some of that while the programs list
/// their tests. Both runs end in saveAsLastRun.
enum class Sequel : uint8_t { Other, RunSelected, RunAll };

struct ProjectOptions {
  /// Both are looked for if empty.
  std::string BuildDirectory;
  std::string Root;
  /// If empty, CTest's tests, or else the test programs of the build.
  Strings Programs;
  EntryFilter Filter;
  /// For every program of a known framework.
  Strings Arguments;
  /// For listing tests. 0 uses every core.
  unsigned Jobs = 0;
  ExtractionOptions Extraction;
  Strategy Way = Strategy::Symbol;
  /// If set, the real paths of the only programs that are up to date.
  std::optional<Strings> OnlyBuilt;
  /// If empty, TraceMapFile in the root.
  std::string TraceMapPath;
  bool UsesTraces = true;

  Sequel Next = Sequel::Other;

  bool coversAllTests() const {
    return Programs.empty() && !OnlyBuilt && !Filter.leavesOutAny();
  }
};

/// With neither of the first two: the base of a CI pull request, else `base:`,
/// else the last run.
struct BaselineChoice {
  std::string SnapshotFile;
  std::string Revision;
  /// Shards on several machines must agree, so they leave this out.
  bool UsesLocalResults = true;
  /// Whatever the CI system or `base:` say.
  bool IsLastRun = false;
  /// For a command that compares nothing.
  bool OnlyResults = false;
};

class Project {
public:
  /// Finds the folders, and reads the settings and the build's rules.
  static Expected<std::unique_ptr<Project>> open(ProjectOptions Options);
  Project(ProjectOptions Options, Workspace Found, Settings Config);

  /// Fills in Now. Fails if there are no tests, or a program is unbuilt or
  /// stale, since no answer about it would be safe to act on.
  Error survey();
  /// Fills in only the programs and their tests, which is enough to run them.
  Error surveyTests();

  /// The revision that Choice comes down to. It is empty for any other
  /// baseline.
  BaseRequest revisionOf(const BaselineChoice &Choice) const;
  Layout layout() const;
  /// Call survey first. Fails for a mistyped revision.
  Expected<Baseline> baseline(const BaselineChoice &Choice);
  /// survey, and then baseline.
  Expected<Baseline> surveyAgainst(const BaselineChoice &Choice);
  SelectOptions selectOptions();
  /// selectTests, and the warnings about the set-up.
  Selection select(const Baseline &Base, const SelectOptions &How) const;
  /// Every test, with no decision yet, and the warnings.
  Selection listAll() const;
  std::vector<Note> warnings() const;

  /// As the user would spell it.
  std::string traceMapPath() const;
  /// Whether a program under test has been replaced since the survey.
  bool wasRebuilt() const;

  /// Gives notes for the user. Fails if the file could never narrow anything.
  Expected<std::vector<Note>> saveSnapshot(StringRef File,
                                           History Results) const;
  /// The tests that Chosen skips, although they have not run on this code here.
  std::set<TestId> unprovenTests(const Selection &Chosen,
                                 const BaselineChoice &Choice);
  /// Makes the present state the last run, with these results. It leaves out
  /// Unproven, so that they count as new.
  Error saveAsLastRun(History Results, const std::set<TestId> &Unproven);

  const ProjectOptions Options;
  Workspace Paths;
  const Settings Config;
  Cache Memos;
  const std::unique_ptr<BuildRules> Rules;
  BinaryReader Reader;
  Snapshot Now;
  /// Empty if there is no map, or it is not to be used.
  TraceMap Traces;

private:
  Baseline storedBaseline(const BaselineChoice &Choice);

  // In Survey.cpp.
  Expected<std::vector<Entry>> findEntries(Expected<std::vector<Entry>> Known);
  Error addEntry(Entry Added, std::map<std::string, Program> &Programs);
  void loadBinaries(Program &Subject, BinaryKind Kind,
                    std::vector<const BuiltBinary *> &Loaded);
  Error findPrograms();
  Error findTests();
  Error checkRoot() const;
  Error findTestsIfUpToDate();
  const std::string &staleHelpers();
  std::vector<FileState> scan();

  BuildContents Contents;

  std::vector<const BuiltBinary *> UnderTest;
  std::vector<const BuiltBinary *> Helpers;
  std::once_flag HasCheckedHelpers;
  std::string StaleHelpers;
  Hash UnderTestStamp = 0;
  bool IsFromRevision = false;
};

} // namespace tia

#endif
