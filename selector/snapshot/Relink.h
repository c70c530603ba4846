// Works out which objects a binary held at the base. Other calls can make the
// linker take other members from an archive, and with them other initialisers.
#ifndef TIA_SELECTOR_SNAPSHOT_RELINK_H
#define TIA_SELECTOR_SNAPSHOT_RELINK_H

#include "indexer/scan/BinaryReader.h"

namespace tia {

/// One object, as it is and as it was.
struct PartChange {
  LinkPart Part;
  /// Takes the place of Part.Unit. Null if the object no longer exists.
  std::shared_ptr<const Record> Current;
  /// Null if the object did not exist. Foreign code has neither record.
  std::shared_ptr<const Record> Base;
};

struct Relinked {
  Binary Current;
  Binary Base;
};

Relinked relink(const Binary &Linked, ArrayRef<PartChange> Parts,
                const Workspace &Paths);

} // namespace tia

#endif
