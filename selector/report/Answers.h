// What `tia tests`, `tia callers` and `tia callees` print.
#ifndef TIA_SELECTOR_REPORT_ANSWERS_H
#define TIA_SELECTOR_REPORT_ANSWERS_H

#include "selector/report/Text.h"
#include "selector/select/Questions.h"

namespace tia {

/// Fails unless Written means one thing.
Error checkSubject(const CodeSubject &Asked, StringRef Written,
                   const Workspace &Paths);

/// So that the formats of a selection can show them.
Selection asSelection(ArrayRef<ReachingTest> Tests, StringRef Written,
                      const Snapshot &State, const Workspace &Paths);
std::string drawTests(ArrayRef<ReachingTest> Tests, StringRef Written,
                      const Snapshot &State, const Workspace &Paths);

std::string reportMentions(const std::set<Mention> &All, Neighbour Which,
                           const Workspace &Paths, Format Form);
std::string drawMentions(const std::set<Mention> &All, const Workspace &Paths);

} // namespace tia

#endif
