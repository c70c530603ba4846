// What a command knows about a project on disk, and the selection from that.
#ifndef TIA_SELECTOR_SELECT_SESSION_H
#define TIA_SELECTOR_SELECT_SESSION_H

#include "selector/select/Selection.h"
#include "selector/select/StoredResults.h"
#include "selector/snapshot/BaselineChoice.h"

namespace tia {

struct Session {
  Project &Opened;
  Survey Current;
  /// Empty if there is no map, or it is not to be used.
  TraceMap Traces;
  Baseline Base;
  /// False if Current has only the programs and their tests.
  bool IsSurveyed = true;

  /// Made on first use, after which the session must not move.
  ResultContext &results() const;
  mutable std::unique_ptr<ResultContext> MadeResults;
};

/// Reads the trace map and the build. The baseline stays empty.
Expected<Session> readProject(Project &Opened);
/// The same with the baseline.
Expected<Session> readProject(Project &Opened, const BaselineChoice &Choice);

/// About the set-up.
std::vector<Note> warningsOf(const Session &Active);

/// They refer to Active.
SelectOptions optionsOf(const Session &Active);
/// selectTests, the stored results and the warnings.
Selection selectIn(const Session &Active, const SelectOptions &How,
                   Recall From = Recall::Stores);
/// The second of those steps.
void recallResults(const Session &Active, Selection &Chosen, Recall From);
/// Whether a store or the snapshot could have any.
bool mayHaveResults(const Session &Active);
/// What the results of the stores and of the snapshot say now.
const std::vector<Lookup> &lookUpIn(const Session &Active,
                                    const Selection &Chosen);
/// Gives the shared store's durations to the tests that have none here.
void borrowDurations(Session &Active);
/// What is wrong with the shared store so far, if anything.
std::optional<Note> storeNote(const Session &Active);
/// Whether the last run is the baseline, and the first release saved it.
bool needsMigration(const Session &Active);
/// Every test, with no decision yet; the warnings, and each program's Problem.
Selection listAllIn(const Session &Active);

/// The tests that Chosen skips, although they have not run on this code here.
std::set<TestId> unprovenTests(const Session &Active, const Selection &Chosen,
                               const BaselineChoice &Choice);

} // namespace tia

#endif
