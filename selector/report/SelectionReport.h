// What `tia changes` prints, and a selection in one line.
#ifndef TIA_SELECTOR_REPORT_SELECTIONREPORT_H
#define TIA_SELECTOR_REPORT_SELECTIONREPORT_H

#include "selector/report/Text.h"

namespace tia {

/// For example "2 of 9 tests selected: 1 function changed."
std::string headline(const Selection &Chosen);

std::string reportChanges(const Selection &Chosen, const Workspace &Paths,
                          Format Form);

llvm::json::Object jsonFile(const Workspace &Paths, const ClassifiedFile &File);

} // namespace tia

#endif
