// The one change to a project's set-up that would save the most test time.
#ifndef TIA_SELECTOR_REPORT_ADVICE_H
#define TIA_SELECTOR_REPORT_ADVICE_H

#include "selector/select/Session.h"

namespace tia {

/// Past only supplies the durations.
std::string bestAdvice(const Session &Active, const History &Past);

/// Why its framework cannot filter its cases, and the remedy. Else empty.
std::string whyUnfiltered(const Program &Subject, const Workspace &Paths);

/// What is wrong with a binary of a test program, each with its remedy. Those
/// that make more tests run come first.
Strings problemsOf(const Binary &Linked, const Project &Opened);

} // namespace tia

#endif
