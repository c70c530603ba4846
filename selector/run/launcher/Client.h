// The launcher's side of ../Exec.h.
#ifndef TIA_SELECTOR_RUN_LAUNCHER_CLIENT_H
#define TIA_SELECTOR_RUN_LAUNCHER_CLIENT_H

#include "support/Basics.h"

namespace tia {

/// Words are all of the launcher's own. It returns only if they make no sense.
int execAsAsked(Strings Words);

} // namespace tia

#endif
