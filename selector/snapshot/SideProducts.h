// Files that a build writes although no rule names them as its output: those of
// a POST_BUILD command, of a custom target, and of AUTOMOC and AUTOUIC.
#ifndef TIA_SELECTOR_SNAPSHOT_SIDEPRODUCTS_H
#define TIA_SELECTOR_SNAPSHOT_SIDEPRODUCTS_H

#include "selector/snapshot/CurrentBuild.h"
#include "selector/snapshot/Products.h"

namespace tia {

/// Those that may have been different before Changes, which already hold the
/// products that the rules show.
Blame changedSideProducts(const Blame &Changes, const CurrentBuild &Build);

} // namespace tia

#endif
