// Carries out what Launch.h describes.
#ifndef TIA_SELECTOR_RUN_LAUNCHER_JOB_H
#define TIA_SELECTOR_RUN_LAUNCHER_JOB_H

#include "selector/run/Launch.h"

namespace tia {

/// It leaves the step's files. IsTold says whether this process was told to
/// end.
StepEnd runStep(const LaunchJob &Job, const LaunchStep &Step, bool &IsTold);

/// Ends like the first step that fails.
[[noreturn]] void carryOut(const LaunchJob &Job);

} // namespace tia

#endif
