// What `tia trace` prints.
#ifndef TIA_SELECTOR_REPORT_TRACESUMMARY_H
#define TIA_SELECTOR_REPORT_TRACESUMMARY_H

#include "selector/report/Text.h"
#include "selector/run/Tracer.h"

namespace tia {

std::string reportTrace(const TraceReport &Report, const Project &Opened,
                        Format Form);

} // namespace tia

#endif
