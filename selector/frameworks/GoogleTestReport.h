// The JSON that GoogleTest writes for a run or a listing.
#ifndef TIA_SELECTOR_FRAMEWORKS_GOOGLETESTREPORT_H
#define TIA_SELECTOR_FRAMEWORKS_GOOGLETESTREPORT_H

#include "selector/frameworks/Framework.h"

namespace tia {

/// Nothing unless the file is complete.
std::optional<CaseResults> readGoogleTestReport(StringRef Path);

} // namespace tia

#endif
