// Compares a binary's symbols with the inputs of its link.
#ifndef TIA_INDEXER_BUILD_LINKEDMEMBERS_H
#define TIA_INDEXER_BUILD_LINKEDMEMBERS_H

#include "indexer/build/ObjectFiles.h"

namespace tia {

/// An object without a record that the linker was offered.
struct Candidate {
  const Member *Object = nullptr;
  bool IsLinked = false;
};

/// Marks the archive members that the linker took, erring towards too many.
/// Uses the units and link roots of Result.
void markLinkedMembers(std::vector<Candidate> &Candidates, const Binary &Result,
                       const LinkedFile &File);

/// Names some code in File that Result does not account for, as after
/// `ld -r` of recorded and foreign objects. Empty if there is none. Sources
/// are those of its foreign objects, as far as they are known.
std::string findUnexplained(const Binary &Result, const LinkedFile &File,
                            bool InputsAreComplete, const Strings &Sources);

} // namespace tia

#endif
