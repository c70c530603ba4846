// Advice that depends on the project's build system. Each is a clause that
// starts a sentence.
#ifndef TIA_INDEXER_SCAN_REMEDIES_H
#define TIA_INDEXER_SCAN_REMEDIES_H

#include "indexer/platform/Workspace.h"

namespace tia {

std::string howToGetCompileCommands(const Workspace &Paths);

/// For a binary whose link is unknown. Its path is portable.
std::string howToShowLinkInputs(StringRef Binary);

} // namespace tia

#endif
