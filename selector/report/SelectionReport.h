// What `tia affected` and `tia changes` print.
#ifndef TIA_SELECTOR_REPORT_SELECTIONREPORT_H
#define TIA_SELECTOR_REPORT_SELECTIONREPORT_H

#include "selector/report/Text.h"

namespace tia {

/// For example "2 of 9 tests selected: 1 function changed."
std::string headline(const Selection &Chosen);

/// The human form leaves out the notes, which belong on standard error.
std::string reportSelection(const Selection &Chosen, const Workspace &Paths,
                            Format Form);

std::string reportChanges(const Selection &Chosen, const Workspace &Paths,
                          Format Form);

llvm::json::Object jsonFile(const Workspace &Paths, const ClassifiedFile &File);

} // namespace tia

#endif
