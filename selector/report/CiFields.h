// What every CI system is told about a selection.

#ifndef TIA_SELECTOR_REPORT_CIFIELDS_H
#define TIA_SELECTOR_REPORT_CIFIELDS_H

#include "selector/report/Formats.h"

namespace tia {

/// Names and values, each value on one line. If the exact command has more than
/// MostBytes, it gives way to a shorter one that runs more. A list of programs
/// that is too long is left out.
std::vector<std::pair<std::string, std::string>>
ciFields(const Printable &Subject, size_t MostBytes,
         size_t MostForPrograms = SIZE_MAX);

} // namespace tia

#endif
