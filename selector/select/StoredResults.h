// What stored results say about each test, and what follows for a selection.
//
// A result holds while its key and its inputs are as they were. Then a pass
// spares its test, whatever the baseline says. One that no longer holds can
// only add its test.
#ifndef TIA_SELECTOR_SELECT_STOREDRESULTS_H
#define TIA_SELECTOR_SELECT_STOREDRESULTS_H

#include "selector/model/Selection.h"
#include "selector/results/ResultStore.h"
#include "selector/results/SharedResults.h"
#include "selector/select/InputStates.h"
#include "selector/select/MachineQueries.h"
#include "selector/select/ResultKeys.h"

namespace tia {

/// About one test.
struct Lookup {
  /// Those that hold. The ones from the shared store come last.
  std::vector<Result> Matches;
  size_t SharedCount = 0;
  /// The shared store knows of a failure that no match is newer than.
  bool IsWithdrawn = false;
  /// Whether it has any result, and whether its newest one holds. Neither
  /// counts the shared store.
  bool HasResults = false, IsNewest = false;
  /// If none holds, an input that has changed since the closest one.
  std::optional<Input> Changed;

  /// Null unless a pass holds, and no failure.
  const Result *pass() const;
  bool has(ResultKind Kind) const;
};

/// The build as it is, with all that results are compared with.
struct ResultContext {
  ResultContext(const Snapshot &Current, const Settings &Config, Layout Places,
                const Workspace &Paths, Cache &Memos);
  ResultContext(const ResultContext &) = delete;

  /// A decision may point into another reading of the same build.
  std::pair<const Program *, size_t> find(const Decision &Test) const;
  ArrayRef<ResultKey> keysOf(const Program &Subject) const {
    return Keys[&Subject - Current.Programs.data()];
  }
  InputStates inputStates() {
    return {Current, Graphs, Prints, Paths, Memos, Inherited};
  }
  /// By the position in Program::Tests.
  ArrayRef<MachineQueries> queriesOf(const Program &Subject);
  /// It lasts until the next call.
  TracedKeys &tracedKeysOf(const Program &Subject);
  /// Reads the entries of all programs that have tests.
  void connect(SharedStore Opened);

  const Snapshot &Current;
  const Workspace &Paths;
  Cache &Memos;
  const Layout Places;
  GraphCache Graphs;
  Fingerprinter Prints;
  const std::vector<std::vector<ResultKey>> Keys;
  Variables Inherited{ownEnvironment()};
  ResultStore Store;
  std::optional<SharedResults> Shared;
  /// What lookUpIn has found. Empty until then.
  std::vector<Lookup> Found;
  /// What a run has stored since.
  std::vector<Result> Added;

private:
  std::map<const Program *, std::vector<MachineQueries>> Queries;
  const Program *TracedProgram = nullptr;
  std::optional<TracedKeys> Traced;
};

/// Whose results count, besides those that a snapshot carries.
enum class Recall : uint8_t { Stores, OnlyCarried };

/// One for each of Tests. Carried are a snapshot's.
std::vector<Lookup> lookUpResults(ArrayRef<Decision> Tests, Recall From,
                                  ArrayRef<Result> Carried,
                                  ResultContext &Context);

enum class Memory : uint8_t {
  /// A snapshot or a revision vouches for the tests that it does not select.
  Baseline,
  /// The last run does so only together with the results that it stored.
  LastRun
};

/// It leaves alone the tests of other shards.
void applyResults(Selection &Chosen, ArrayRef<Lookup> Found, Memory Kind,
                  const Settings &Config);

} // namespace tia

#endif
