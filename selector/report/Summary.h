// A whole selection in words: its one reason, its headline and its notes.
#ifndef TIA_SELECTOR_REPORT_SUMMARY_H
#define TIA_SELECTOR_REPORT_SUMMARY_H

#include "selector/report/Reasons.h"

namespace tia {

/// For example "1 function changed; 2 new tests".
std::string summaryOf(const Selection &Chosen, const Workspace &Paths);
/// For example "2 of 9 tests selected: 1 function changed."
std::string headline(const Selection &Chosen, const Workspace &Paths);

/// Each widening with its remedy, each narrowing, and then the warnings.
Strings notesOf(const Selection &Chosen, const Workspace &Paths);
Strings describe(ArrayRef<Note> Notes, const Workspace &Paths);

} // namespace tia

#endif
