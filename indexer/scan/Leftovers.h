// Remembers which loose files the tests themselves wrote. As long as such a
// file stays as they left it, it is no input under any baseline.
#ifndef TIA_INDEXER_SCAN_LEFTOVERS_H
#define TIA_INDEXER_SCAN_LEFTOVERS_H

#include "indexer/platform/Build.h"

namespace tia {

void dropLeftovers(std::vector<FileState> &Files, StringRef BuildDirectory);

/// Files are from before a run, and Loose are all the loose files after it.
/// Gives Files as the next scan will find them, unless somebody edits one.
std::vector<FileState> rememberLeftovers(std::vector<FileState> Files,
                                         ArrayRef<FileState> Loose,
                                         StringRef BuildDirectory);

} // namespace tia

#endif
