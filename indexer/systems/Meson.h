// What Meson says about a build. Everything is empty for a build of another
// kind.
#ifndef TIA_INDEXER_SYSTEMS_MESON_H
#define TIA_INDEXER_SYSTEMS_MESON_H

#include "indexer/systems/CTest.h"

namespace tia {

/// Its tests, with the properties that they would have in CTest.
std::vector<Entry> readMesonEntries(StringRef BuildDirectory);

} // namespace tia

#endif
