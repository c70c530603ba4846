// The forms of the report. JSON and HTML hold every finding. The others are for
// review, so they leave out what is known and fold a class into one item.
#ifndef TIA_SELECTOR_REPORT_DEADCODEFORMATS_H
#define TIA_SELECTOR_REPORT_DEADCODEFORMATS_H

#include "selector/deadcode/Findings.h"

namespace tia::dead {

std::string asHuman(const Report &Found, const Workspace &Paths);
std::string asMarkdown(const Report &Found, const Workspace &Paths);
std::string asJson(const Report &Found, const Workspace &Paths);
std::string asSarif(const Report &Found, const Workspace &Paths);
std::string asGitLab(const Report &Found, const Workspace &Paths);
std::string asHtml(const Report &Found, const Workspace &Paths);

/// For example "function 'ns::parse(int)' is dead (12 lines)".
std::string sentenceFor(const Finding &F);

} // namespace tia::dead

#endif
