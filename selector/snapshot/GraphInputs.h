// For the strategies that need no records.
#ifndef TIA_SELECTOR_SNAPSHOT_GRAPHINPUTS_H
#define TIA_SELECTOR_SNAPSHOT_GRAPHINPUTS_H

#include "indexer/platform/Cache.h"
#include "indexer/systems/BuildRules.h"
#include "selector/model/Snapshot.h"

namespace tia {

/// Adds to each binary's OtherInputs all that the build makes it from. One
/// without records also gets a hash of those commands among its link options.
void addGraphInputs(Snapshot &State, BuildRules &Rules, Workspace &Paths,
                    Cache &Memos);

} // namespace tia

#endif
