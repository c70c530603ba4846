// What `tia fingerprint` prints.
#ifndef TIA_SELECTOR_REPORT_FINGERPRINTREPORT_H
#define TIA_SELECTOR_REPORT_FINGERPRINTREPORT_H

#include "selector/model/Layout.h"
#include "selector/model/Settings.h"
#include "selector/report/Text.h"

namespace tia {

/// Subject is a test's name, or else a pattern for tests.
Expected<std::string> reportFingerprints(const Snapshot &Current,
                                         const Settings &Config,
                                         const Layout &Places,
                                         const Workspace &Paths,
                                         StringRef Subject, Format Form);

} // namespace tia

#endif
