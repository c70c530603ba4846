// Makes the units in the index match the build, for all that the plugin does
// not see: a compiler cache's hits, removed sources and targets, stand-ins, and
// compiles that found the index busy.
#ifndef TIA_INDEXER_SCAN_INDEXUPDATE_H
#define TIA_INDEXER_SCAN_INDEXUPDATE_H

#include "indexer/scan/BinaryReader.h"
#include "indexer/scan/FileScan.h"

namespace tia {

/// It opens only the object files that have changed since they were indexed.
/// What goes wrong is in Cache::Problem.
void updateIndex(const BuildContents &Contents, BinaryReader &Reader,
                 const BuildRules &Rules, const Workspace &Paths, Cache &Memos);

} // namespace tia

#endif
