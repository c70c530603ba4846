// Writes an x86-64 object file for a record, without a compiler.
#ifndef TIA_BENCH_SCALE_OBJECTWRITER_H
#define TIA_BENCH_SCALE_OBJECTWRITER_H

#include "indexer/record/Record.h"

namespace tia {

/// It defines each of the unit's symbols as one byte, and has Packed as its
/// `.tia` section.
std::string objectFor(const Record &Unit, StringRef Packed);

} // namespace tia

#endif
