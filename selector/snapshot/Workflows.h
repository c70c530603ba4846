// The files that define the CI job in which tia is running.
#ifndef TIA_SELECTOR_SNAPSHOT_WORKFLOWS_H
#define TIA_SELECTOR_SNAPSHOT_WORKFLOWS_H

#include "support/Basics.h"

namespace tia {

/// The running workflow and all that it calls or includes, as files and folders
/// from Top, the top of the repository. Empty outside CI.
Strings runningWorkflow(StringRef Top);

} // namespace tia

#endif
