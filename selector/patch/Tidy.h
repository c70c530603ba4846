// Takes cuts out of a file as a person would: with their comments, and without
// leaving an empty section or a doubled blank line.
#ifndef TIA_SELECTOR_PATCH_TIDY_H
#define TIA_SELECTOR_PATCH_TIDY_H

#include "selector/patch/Cuts.h"

namespace tia::dead {

/// Whether each line goes, by its number. A cut without a statement, such as an
/// `#include`, takes no comment above it along.
std::vector<bool> linesToDelete(const ParsedFile &File, ArrayRef<Cut> Cuts);

} // namespace tia::dead

#endif
