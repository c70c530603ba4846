// Which files a string literal or a command may mean. Only the last component
// of a path is compared, since code often computes the rest.
#ifndef TIA_INDEXER_SCAN_NAMEDFILES_H
#define TIA_INDEXER_SCAN_NAMEDFILES_H

#include "support/Basics.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace tia {

/// Visits the name of each file that a word of a command or of an environment
/// may hold, as `lsan.supp` in `LSAN_OPTIONS=suppressions=../lsan.supp:x=1`.
void forEachNameInWord(StringRef Word,
                       llvm::function_ref<void(StringRef)> Visit);

/// It keeps hashes, since a name too many only selects more.
class NamedFiles {
public:
  void addNamesIn(StringRef Text);
  void addNamesInWord(StringRef Word);
  void add(StringRef Name) { Names.add(Name); }

  bool contains(StringRef Name) const { return Names.contains(Name); }
  bool namesFile(StringRef Path) const;
  bool namesFolderOf(StringRef Path) const;
  /// Whether some path passes through a folder of this name, or ends there.
  bool leadsInto(StringRef Name) const {
    return contains(Name) || Folders.contains(Name);
  }

private:
  struct Bag {
    void add(StringRef Name) { Hashes.insert(hashOf(Name) >> 1); }
    bool contains(StringRef Name) const {
      return Hashes.contains(hashOf(Name) >> 1);
    }
    llvm::DenseSet<Hash> Hashes;
  };

  void addPath(StringRef Path);

  Bag Names, Folders;
};

} // namespace tia

#endif
