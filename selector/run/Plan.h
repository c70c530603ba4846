// Reads back the JSON of `tia affected`, for a job that only runs tests.

#ifndef TIA_SELECTOR_RUN_PLAN_H
#define TIA_SELECTOR_RUN_PLAN_H

#include "selector/select/Selection.h"

namespace tia {

/// Marks the plan's tests among those of Current, and adds their durations to
/// Durations. Fails if Current is another build than the plan was made for.
Expected<Selection> loadPlan(StringRef File, const Snapshot &Current,
                             const Workspace &Paths, History &Durations);

} // namespace tia

#endif
