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

/// With Keeping::All, lookUpIn must have been called before the run.
Error storeResults(const Session &Active, const Selection &Chosen,
                   const RunReport &Report, Keeping What);

} // namespace tia

#endif
