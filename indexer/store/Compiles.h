// How a compile writes to the index without coming to harm.
#ifndef TIA_INDEXER_STORE_COMPILES_H
#define TIA_INDEXER_STORE_COMPILES_H

#include "indexer/store/Units.h"

namespace tia {

/// Compiles take turns among themselves, and wait for nobody else. At any
/// obstacle this gives up in silence, since the next `tia` command fills the
/// gap. It changes how the process takes a signal, so call it as that ends.
void putUnitFromCompile(const std::string &IndexPath, const UnitRows &Rows);

} // namespace tia

#endif
