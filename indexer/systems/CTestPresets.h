// Turns a test preset into options of CTest. With --preset, CTest 3.25 insists
// on the preset's own build directory, and so would not read tia's folder.
#ifndef TIA_INDEXER_SYSTEMS_CTESTPRESETS_H
#define TIA_INDEXER_SYSTEMS_CTESTPRESETS_H

#include "indexer/systems/Entries.h"

namespace tia {

/// Fills in what Filter.Preset says and the user has not. Root holds the preset
/// files, and is empty for the current directory. Without a preset, it does
/// nothing.
Error applyTestPreset(StringRef Root, EntryFilter &Filter,
                      std::string &BuildDirectory);

} // namespace tia

#endif
