// What `tia why` prints.
#ifndef TIA_SELECTOR_REPORT_WHY_H
#define TIA_SELECTOR_REPORT_WHY_H

#include "selector/report/Text.h"
#include "selector/select/Session.h"

namespace tia {

/// Subject is a test's name, a file, or a pattern for tests, tried in that
/// order.
Expected<std::string> reportWhy(const Session &Active, StringRef Subject,
                                Format Form);

} // namespace tia

#endif
