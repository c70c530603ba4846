// A project on disk: its folders, its settings and the readers of its build.
#ifndef TIA_SELECTOR_SNAPSHOT_PROJECT_H
#define TIA_SELECTOR_SNAPSHOT_PROJECT_H

#include "indexer/scan/BinaryReader.h"
#include "indexer/scan/Extraction.h"
#include "selector/model/Layout.h"
#include "selector/model/Remote.h"
#include "selector/model/Settings.h"
#include "selector/model/Strategy.h"

namespace tia {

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
  /// Whether an earlier pass may stand in for a run.
  bool UsesPasses = true;
  /// If set, they stand in for those of the runner.
  std::optional<std::vector<Entry>> Entries;

  bool coversAllTests() const {
    return Programs.empty() && !OnlyBuilt && !Entries && !Filter.leavesOutAny();
  }
};

/// Its members refer to each other, so it cannot move.
struct Project {
  Project(ProjectOptions Options, Workspace Found, Settings Config);

  const ProjectOptions Options;
  Workspace Paths;
  const Settings Config;
  /// Never set for a strategy that reads no results. An address that makes no
  /// sense is a problem only for the commands that would use it.
  Remote Shared;
  std::string SharedProblem;
  /// As the user would spell it.
  const std::string TraceMapPath;
  const Layout Places;
  Cache Memos;
  const std::unique_ptr<BuildRules> Rules;
  BinaryReader Reader;
};

/// Finds the folders, and reads the settings and the build's rules.
Expected<std::unique_ptr<Project>> openProject(ProjectOptions Options);

} // namespace tia

#endif
