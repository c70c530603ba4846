// Makes one self-contained HTML file from the parts in pages/. A page builds
// itself from its data and sets only text, so nothing is ever read as markup.
#ifndef TIA_SELECTOR_REPORT_PAGE_H
#define TIA_SELECTOR_REPORT_PAGE_H

#include "selector/report/Text.h"

namespace tia {

/// Script is the page's own, and follows those that all pages share. It finds
/// `project`, `notes` and what WriteFields writes in the object `data`.
std::string
makePage(StringRef Script, const Workspace &Paths, const Strings &Notes,
         llvm::function_ref<void(llvm::json::OStream &)> WriteFields);

} // namespace tia

#endif
