// Runs cases of a GoogleTest program, and finds out how each ended.
#ifndef TIA_SELECTOR_FRAMEWORKS_GOOGLETESTRUN_H
#define TIA_SELECTOR_FRAMEWORKS_GOOGLETESTRUN_H

#include "selector/frameworks/Framework.h"

namespace tia {

/// As Framework::run. The entry's command comes as Unfiltered and OwnFilter.
std::vector<CaseResult> runGoogleTest(const CaseRun &Request,
                                      const Command &Unfiltered,
                                      StringRef OwnFilter);

} // namespace tia

#endif
