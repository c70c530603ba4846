// Puts stand-ins in the place of objects without a `.tia` section. A binary is
// first read as foreign code, which finds the objects that it holds. Those with
// a stand-in then become units.
#ifndef TIA_INDEXER_SCAN_STANDINLINKS_H
#define TIA_INDEXER_SCAN_STANDINLINKS_H

#include "indexer/platform/LinkInputs.h"
#include "indexer/scan/RecordPool.h"
#include "indexer/scan/StandIns.h"

namespace tia {

/// The portable record of each stand-in, adapted to its real compiler.
class StandInRecords {
public:
  StandInRecords(StandIns &All, RecordPool &Records, const Workspace &Paths)
      : All(All), Records(Records), Paths(Paths) {}

  /// Null unless Object has a stand-in with a usable record. Container is the
  /// object itself or its archive.
  const StandIn *find(const Member &Object, StringRef Container);
  /// Null if its frame is damaged.
  std::shared_ptr<const Record> recordOf(const StandIn &Unit);

  /// Whether a record also covers what only the real compiler sees. That ties
  /// all of a unit's code together, which would hide dead code.
  bool AddsUnseenCode = true;

private:
  StandIns &All;
  RecordPool &Records;
  const Workspace &Paths;
  std::map<const StandIn *, std::shared_ptr<const Record>> Adapted;
};

/// For the binary at Path, whose link is unknown. Its symbol table names the
/// source of each object. Taking too many is safe, and what is left over shows
/// as unexplained.
std::vector<LinkInput> guessLinkInputs(StringRef Path, const LinkedFile &File,
                                       const StandIns &All);

/// The linker takes an archive's members as it comes to need them, and their
/// initialisers run in that order. Null entries keep their places.
void sortByInitializers(std::vector<const StandIn *> &Units,
                        ArrayRef<StringRef> Order);

} // namespace tia

#endif
