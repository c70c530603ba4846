// The file of accepted findings. After a line with the version come sorted
// lines without line numbers, so that it changes only when the findings do:
//
//   tia-known-findings 1
//   dead src/parse.cpp: ns::parse(int)
//
// Blank lines and those that start with `#` mean nothing.
#ifndef TIA_SELECTOR_DEADCODE_KNOWN_H
#define TIA_SELECTOR_DEADCODE_KNOWN_H

#include "selector/deadcode/Findings.h"

namespace tia::dead {

std::string knownLine(const Finding &F);

/// Errors about the content start with `Path:line:`.
Expected<KnownSet> loadKnown(StringRef Path);

/// Today's findings, and those of Old that lie outside the filter.
KnownSet updatedKnown(const KnownSet &Old, const Report &Today,
                      const PathFilter &Filter);

Error saveKnown(StringRef Path, const KnownSet &Known);

} // namespace tia::dead

#endif
