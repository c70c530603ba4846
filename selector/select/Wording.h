// Puts nodes and their changes into words.
#ifndef TIA_SELECTOR_SELECT_WORDING_H
#define TIA_SELECTOR_SELECT_WORDING_H

#include "selector/select/Comparison.h"

namespace tia {

/// As in Step.
bool isMachinery(const Node &N);
Step stepFor(const Node &N, const SelectOptions &Options);

Cause causeOf(const Node &N, Difference What, const SelectOptions &Options);

/// Nothing for a node that means little to people, such as a test's own node
/// or one more instance of a standard template.
std::optional<SymbolChange> symbolChangeFor(const Node &N, Edit What,
                                            const SelectOptions &Options);

/// For example "-O0 became -O2".
std::string describeOptions(const Strings &Before, const Strings &Now);

} // namespace tia

#endif
