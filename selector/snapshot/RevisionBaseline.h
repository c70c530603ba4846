// Makes a baseline from version control alone.
//
// It starts as a copy of the present. The units that a change can reach are
// then extracted again from the base's text, and put in their place. Where that
// is impossible, the binary gets a Problem, and its tests all run. The stages:
//
//   Revision.h     which files differ from the revision
//   BaseFiles.h    their old text, the old commands, and the products affected
//   BaseUnits.h    which units of each binary must be parsed again
//   BaseRecords.h  their records
//   Relink.h       the binaries that those would have made
#ifndef TIA_SELECTOR_SNAPSHOT_REVISIONBASELINE_H
#define TIA_SELECTOR_SNAPSHOT_REVISIONBASELINE_H

#include "selector/snapshot/Baseline.h"
#include "selector/snapshot/CurrentBuild.h"
#include "selector/snapshot/Revision.h"

namespace tia {

/// Fails only for a revision that must be mistyped.
Expected<Baseline> revisionBaseline(const BaseRequest &Request,
                                    const CurrentBuild &Build);

} // namespace tia

#endif
