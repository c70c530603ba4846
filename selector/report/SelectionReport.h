// What `tia changes` prints.
#ifndef TIA_SELECTOR_REPORT_SELECTIONREPORT_H
#define TIA_SELECTOR_REPORT_SELECTIONREPORT_H

#include "selector/report/Text.h"

namespace tia {

std::string reportChanges(const Selection &Chosen, const Workspace &Paths,
                          Format Form);

llvm::json::Object jsonFile(const Workspace &Paths, const ClassifiedFile &File);

} // namespace tia

#endif
