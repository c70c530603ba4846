// What `tia index` prints.
#ifndef TIA_SELECTOR_REPORT_INDEXSUMMARY_H
#define TIA_SELECTOR_REPORT_INDEXSUMMARY_H

#include "indexer/scan/StandIns.h"
#include "selector/report/Text.h"

namespace tia {

std::string reportIndex(const IndexReport &Report, const Strings &Notes,
                        Format Form);

} // namespace tia

#endif
