// `assert` and the sanitizers print their line number. A comment above them
// changes it, and only a test that can read the message can tell.
#ifndef TIA_SELECTOR_SELECT_ASSERTIONLINES_H
#define TIA_SELECTOR_SELECT_ASSERTIONLINES_H

#include "selector/select/Leaves.h"

namespace tia {

/// Those of Tests whose runner matches their output with a pattern that could
/// hold a line number. They are at most Walk::Width positions in
/// Program::Tests. Judged is Subject in the present build, since a stored
/// program has no entries.
Walk::Mask judgedByMessages(const Program &Subject, ArrayRef<size_t> Tests,
                            const Program *Judged);

/// The assertions in Reached, for Readers and for the tests that reach code
/// which captures such messages, as a death test does.
std::vector<Leaf> assertionLeaves(const ProgramGraph &Code,
                                  const Walk::Marks &Reached,
                                  Walk::Mask Readers);

} // namespace tia

#endif
