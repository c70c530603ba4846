// What Meson says about a build.
#ifndef TIA_INDEXER_SYSTEMS_MESON_H
#define TIA_INDEXER_SYSTEMS_MESON_H

#include "indexer/systems/Entries.h"

namespace tia {

/// The property of an entry that has the wrapper of the default test setup in
/// front. It holds the command's first word as Meson spells it.
constexpr llvm::StringLiteral SetupProgram = "SETUP_PROGRAM";

/// The Meson that configured the build. No other can read its files.
Strings mesonCommand(const Workspace &Paths);

Expected<std::vector<Entry>> readMesonEntries(const Workspace &Paths,
                                              const EntryFilter &Filter);

} // namespace tia

#endif
