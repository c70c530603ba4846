// What tia says about the targets that it needs.
#ifndef TIA_SELECTOR_REPORT_BUILDPLANREPORT_H
#define TIA_SELECTOR_REPORT_BUILDPLANREPORT_H

#include "selector/run/Targets.h"

namespace tia {

/// A whole sentence.
std::string describe(const FullBuildReason &Why, const Workspace &Paths);

} // namespace tia

#endif
