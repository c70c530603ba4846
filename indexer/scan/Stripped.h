// Finds the records of a binary that has lost its `.tia` section, as to
// llvm-strip, in the objects and archives that it was linked from.
#ifndef TIA_INDEXER_SCAN_STRIPPED_H
#define TIA_INDEXER_SCAN_STRIPPED_H

#include "indexer/platform/LinkInputs.h"
#include "indexer/platform/ObjectFiles.h"

namespace tia {

enum class Stripping : uint8_t {
  /// It has its records, or never had any.
  None,
  Recovered,
  /// Its inputs have records, but tia cannot tell which of them it holds.
  Lost,
  /// It is stripped, and its inputs are unknown.
  Suspected
};

struct Recovery {
  Stripping State = Stripping::None;
  /// What its section would hold.
  std::string Frames;
  /// The objects and archives that they come from. The frames describe the
  /// binary only while none of these is newer.
  Strings Inputs;
};

/// Whether File, which has no records, may once have had some.
bool mayBeStripped(const LinkedFile &File);

/// File has no records, and Link is how it was made.
Recovery recoverRecords(const LinkedFile &File, const LinkInputs &Link);

} // namespace tia

#endif
