// `tia trace`: runs the stale tests one by one, and brings the map up to date.
#ifndef TIA_SELECTOR_RUN_TRACER_H
#define TIA_SELECTOR_RUN_TRACER_H

#include "selector/run/Run.h"
#include "selector/select/Session.h"

namespace tia {

struct TraceReport {
  /// All tests. Those that were run are selected.
  Selection Chosen;
  RunReport Run;
  size_t Recorded = 0;
  /// By position in Chosen, why a test that passed has no entry.
  std::map<size_t, std::string> Untraceable;
  /// Why the runs were not stored as results too. Else empty.
  std::string ResultsProblem;
};

/// Scope::Selected stands for the stale tests.
Expected<TraceReport> traceTests(Session &Active, Scope Which,
                                 RunObserver &Observer);

/// How many tests have an entry that holds for the present build.
size_t countFreshTraces(const Session &Active);

} // namespace tia

#endif
