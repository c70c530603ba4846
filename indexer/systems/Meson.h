// What Meson says about a build.
#ifndef TIA_INDEXER_SYSTEMS_MESON_H
#define TIA_INDEXER_SYSTEMS_MESON_H

#include "indexer/systems/Entries.h"

namespace tia {

/// The Meson that configured the build. No other can read its files.
Strings mesonCommand(const Workspace &Paths);

Expected<std::vector<Entry>> readMesonEntries(const Workspace &Paths,
                                              const EntryFilter &Filter);

} // namespace tia

#endif
