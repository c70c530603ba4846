// A test depends on all that its prerequisites depend on: the entries that
// DEPENDS and fixtures put before it, and the cases of Boost's `depends_on`.
#ifndef TIA_SELECTOR_SELECT_PREREQUISITES_H
#define TIA_SELECTOR_SELECT_PREREQUISITES_H

#include "selector/select/Selection.h"

namespace tia {

/// Selects each test that has a prerequisite that is selected, or one that has
/// run since the test last did.
void followPrerequisites(llvm::MutableArrayRef<Decision> Tests,
                         const Baseline &Base);

} // namespace tia

#endif
