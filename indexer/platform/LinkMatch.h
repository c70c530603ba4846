// Matches a binary with the inputs of its link: where each of its records came
// from, and which objects without a record the linker took.
#ifndef TIA_INDEXER_PLATFORM_LINKMATCH_H
#define TIA_INDEXER_PLATFORM_LINKMATCH_H

#include "indexer/platform/LinkInputs.h"
#include "indexer/platform/ObjectFiles.h"

namespace tia {

/// An object without a record, as part of a binary.
struct ForeignPart {
  const Member *Object = nullptr;
  /// The object itself or its archive.
  std::string Container;
  /// As in ForeignObject.
  uint32_t UnitsBefore = 0;
};

struct LinkMatch {
  /// For each unit, the object or archive that it came from, or else empty.
  Strings UnitOrigins;
  /// An object on the link line whose record is not the one in the binary.
  std::string UnlinkedObject;
  /// In link order. Of an archive's members, it errs towards too many.
  std::vector<ForeignPart> Foreign;
  /// An input that cannot be read.
  std::string Unreadable;
  /// A symbol that none of this accounts for, as after `ld -r` of recorded and
  /// foreign objects.
  std::string Unexplained;
};

/// Uses the units and the link roots of Code, which is what File holds.
LinkMatch matchLinkInputs(const Binary &Code, const LinkedFile &File,
                          ArrayRef<LinkInput> Inputs, InputFiles &Reader);

/// For a link whose inputs are not all known: a source that File's symbol table
/// names, and of which Code has no unit. Empty if there is none.
std::string findUnexplainedSource(const Binary &Code, const LinkedFile &File);

} // namespace tia

#endif
