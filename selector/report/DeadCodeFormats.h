// The forms of the report. JSON and HTML hold every finding. The others are for
// review, so they leave out what is known and fold a class into one item.
#ifndef TIA_SELECTOR_REPORT_DEADCODEFORMATS_H
#define TIA_SELECTOR_REPORT_DEADCODEFORMATS_H

#include "selector/patch/Patch.h"

namespace tia::dead {

std::string asHuman(const Report &Found, const Workspace &Paths);
std::string asMarkdown(const Report &Found, const Workspace &Paths);
std::string asJson(const Report &Found, const Workspace &Paths);
std::string asSarif(const Report &Found, const Workspace &Paths);
std::string asGitLab(const Report &Found, const Workspace &Paths);
std::string asHtml(const Report &Found, const Workspace &Paths);

/// Empty if it changes nothing.
std::string asPatch(const Patch &Plan, const Workspace &Paths);
/// What it does, and if it is empty, all that it would have said.
Strings notesOn(const Patch &Plan, const Workspace &Paths);

/// For example "function 'ns::parse(int)' is dead (12 lines)".
std::string sentenceFor(const Finding &F);

} // namespace tia::dead

#endif
