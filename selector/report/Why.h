// What `tia why` prints.
#ifndef TIA_SELECTOR_REPORT_WHY_H
#define TIA_SELECTOR_REPORT_WHY_H

#include "selector/report/Text.h"
#include "selector/snapshot/Project.h"

namespace tia {

/// Subject is a test's name, a file, or a pattern for tests, tried in that
/// order.
Expected<std::string> reportWhy(Project &Surveyed, const Baseline &Base,
                                StringRef Subject, Format Form);

} // namespace tia

#endif
