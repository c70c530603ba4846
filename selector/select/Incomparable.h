// Finds what keeps tia from comparing two states of a program test by test.
#ifndef TIA_SELECTOR_SELECT_INCOMPARABLE_H
#define TIA_SELECTOR_SELECT_INCOMPARABLE_H

#include "selector/select/Changes.h"

namespace tia {

/// If there is such a reason, all tests of the program are selected.
std::optional<Reason> whyIncomparable(const Changes &Delta,
                                      const ProgramPair &Pair);

} // namespace tia

#endif
