// Compares a binary's symbols with the inputs of its link.
#ifndef TIA_INDEXER_PLATFORM_LINKEDMEMBERS_H
#define TIA_INDEXER_PLATFORM_LINKEDMEMBERS_H

#include "indexer/platform/Cache.h"
#include "indexer/platform/ObjectFiles.h"
#include "llvm/ADT/DenseMap.h"

namespace tia {

/// An object without a record that the linker was offered.
struct Candidate {
  const Member *Object = nullptr;
  bool IsLinked = false;
};

/// What a binary's records say about the names that its link raises: those of
/// its symbol table, and those of the candidates.
class RecordedNames {
public:
  /// Keeps the answers under Memo, so that the records stay unopened next time.
  RecordedNames(const Binary &Code, ArrayRef<Candidate> Candidates,
                const LinkedFile &File, const std::string &Memo, Cache &Memos);

  bool isDefined(StringRef Name) const { return usesOf(Name) & ~Needed; }
  bool isOnlyNeeded(StringRef Name) const { return usesOf(Name) == Needed; }

  /// Those of LinkedFile::StrongDefines that no record defines.
  std::vector<StringRef> Unrecorded;
  /// Those of them that no record defines strongly.
  std::vector<StringRef> NotStrong;

private:
  enum Use : uint8_t {
    Strong = 1,
    Replaceable = 2,
    InAssembly = 4,
    Needed = 8
  };
  using UseTable = llvm::DenseMap<Hash, uint8_t>;
  static UseTable usesIn(const Binary &Code);
  uint8_t usesOf(StringRef Name) const {
    return Uses.lookup(hashOf(Name) >> 1);
  }

  /// By the hash of a candidate's name, less its last bit.
  UseTable Uses;
};

/// Marks the archive members that the linker took, erring towards too many.
/// Uses the units and link roots of Result.
void markLinkedMembers(std::vector<Candidate> &Candidates, const Binary &Result,
                       const RecordedNames &Recorded);

/// Names some code in File that Result does not account for, as after
/// `ld -r` of recorded and foreign objects. Empty if there is none. Sources
/// are those of its foreign objects, as far as they are known.
std::string findUnexplained(const Binary &Result, const RecordedNames &Recorded,
                            const LinkedFile &File, bool InputsAreComplete,
                            const Strings &Sources);

} // namespace tia

#endif
