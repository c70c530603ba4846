// What a run adds to the stored results, and what it withdraws.
#ifndef TIA_SELECTOR_RUN_NEWRESULTS_H
#define TIA_SELECTOR_RUN_NEWRESULTS_H

#include "selector/run/Run.h"
#include "selector/select/Session.h"

namespace tia {

enum class Keeping : uint8_t {
  All,
  /// No pass is added, but a failure withdraws those of its test.
  OnlyFailures
};

struct TestOutcome {
  const Decision *Test = nullptr;
  /// Null if it was left out.
  const CaseResult *Ran = nullptr;
  /// From before the run.
  const Lookup *Known = nullptr;
};

/// For some tests of Chosen. What is for the shared store waits there until it
/// is published.
Error storeOutcomes(const Session &Active, const Selection &Chosen,
                    ArrayRef<TestOutcome> Outcomes, Keeping What);

/// For all of them, and it publishes. Unless lookUpIn was called before the
/// run, it can only forget the results of the tests that failed.
Error storeResults(const Session &Active, const Selection &Chosen,
                   const RunReport &Report, Keeping What);

} // namespace tia

#endif
