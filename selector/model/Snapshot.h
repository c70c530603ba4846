// All that selection knows about one state of a project. The present build and
// a baseline have this same form. Paths are portable (Workspace.h).
#ifndef TIA_SELECTOR_MODEL_SNAPSHOT_H
#define TIA_SELECTOR_MODEL_SNAPSHOT_H

#include "indexer/platform/Build.h"
#include "indexer/systems/Entries.h"
#include "selector/model/Result.h"
#include <functional>

namespace tia {

class Framework;

struct TestCase {
  /// For a whole entry, its CTest name, or empty if it has none.
  std::string Name;
  /// An entry that runs as it is, rather than a case of a framework.
  bool IsWholeEntry = false;
  /// Covers the arguments, environment and properties of its entries.
  Hash Invocation = 0;
  /// Indices into Program::Entries. Not saved.
  std::vector<uint32_t> Entries;
  /// The cases of the same program that the framework runs before it, because
  /// it depends on them. Not saved.
  Strings Prerequisites;
};

/// An executable or a library with what it loads, or a script's interpreter.
struct Program {
  std::string Path;
  /// Itself, then its libraries in load order. Empty for a script.
  std::vector<std::shared_ptr<const Binary>> Binaries;
  /// The name of its test framework, if tia knows it.
  std::string Framework;
  /// False for the other binaries of the build, which tests may start or load.
  bool IsUnderTest = false;
  std::vector<TestCase> Tests;
  /// Why tia cannot judge it, with the remedy. Empty if it can.
  std::string Problem;

  // Not saved.
  /// What lists and runs its cases. Null if it has no framework.
  std::shared_ptr<const tia::Framework> Cases;
  /// Its listings ran start-up and the exit handlers, and nothing went wrong.
  bool StartsCleanly = false;
  std::vector<Entry> Entries;
  /// For each entry, the words of its command and environment, made portable.
  std::vector<Strings> EntryWords;
  /// The cases that it lists, and that none of its entries runs.
  Strings UnusedCases;

  bool isScript() const { return Binaries.empty(); }
};

struct PastResult {
  /// It failed, or was selected and did not run.
  bool IsPending = false;
  /// 0 if unknown.
  uint64_t Microseconds = 0;
  /// In its last run it both failed and passed.
  bool IsFlaky = false;
};

using History = std::map<TestId, PastResult>;

struct Snapshot {
  /// Sorted by path.
  std::vector<Program> Programs;
  /// Sorted by path.
  std::vector<FileState> Files;
  /// The inputs of the build's regeneration rule. Empty if it has none.
  Strings BuildScripts;
  History Results;
  /// The stored passes that held for this state. A last run has none.
  std::vector<Result> Passes;
  /// It is of the first release, which stored no results. Not saved.
  bool PredatesResults = false;
  /// Why only Results could be read. Not saved.
  std::string Problem;

  const Program *find(StringRef Path) const;
};

// Each once, in the order of first mention.
std::vector<const Binary *> binariesOf(const Snapshot &State);
std::vector<const Record *> unitsOf(const Snapshot &State);

/// How a stored snapshot is read.
struct SnapshotReading {
  bool OnlyResults = false;
};

} // namespace tia

#endif
