// The results of a run, in the XML that CI systems show.

#ifndef TIA_SELECTOR_REPORT_JUNIT_H
#define TIA_SELECTOR_REPORT_JUNIT_H

#include "indexer/platform/Workspace.h"
#include "selector/run/Run.h"

namespace tia {

/// One suite for each program. Tests that tia left out do not appear.
std::string reportJUnit(const Selection &Chosen, const RunReport &Report,
                        const Workspace &Paths);

} // namespace tia

#endif
