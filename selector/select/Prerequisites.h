// A test depends on all that its prerequisites depend on: the entries that
// DEPENDS and fixtures put before it, and the cases of Boost's `depends_on`.
#ifndef TIA_SELECTOR_SELECT_PREREQUISITES_H
#define TIA_SELECTOR_SELECT_PREREQUISITES_H

#include "selector/select/Selection.h"

namespace tia {

/// Calls Select for each test that is not selected, but has a prerequisite that
/// is, or one that has run since the test last did. Select gets its name.
void followPrerequisites(
    llvm::MutableArrayRef<Decision> Tests, const Baseline &Base,
    llvm::function_ref<void(Decision &, StringRef)> Select);

} // namespace tia

#endif
