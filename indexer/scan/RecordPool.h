// Turns frames into portable records, each once, so that binaries which link
// the same object share its record.
#ifndef TIA_INDEXER_SCAN_RECORDPOOL_H
#define TIA_INDEXER_SCAN_RECORDPOOL_H

#include "indexer/platform/Cache.h"
#include "indexer/platform/ObjectFiles.h"
#include "indexer/platform/Workspace.h"
#include "indexer/record/RecordCodec.h"
#include <unordered_map>

namespace tia {

using SharedRecords = std::vector<std::shared_ptr<const Record>>;

/// The content of a `.tia` section. Owner is as for decodeRecord.
struct RecordSection {
  StringRef Frames;
  BufferOwner Owner;
};

/// Whether the index gets the records that it lacks.
enum class Indexing : uint8_t { Offer, Skip };

class RecordPool {
public:
  RecordPool(Workspace &Paths, Cache &Memos) : Paths(Paths), Memos(Memos) {}

  /// Decodes what is new, on all cores, and gives the first problem.
  Error add(ArrayRef<RecordSection> Sections, Indexing Store);
  Expected<SharedRecords> unitsIn(const RecordSection &Section,
                                  Indexing Store = Indexing::Skip);
  /// Object is a member of the input file Path.
  Expected<SharedRecords> unitsIn(const Member &Object, StringRef Path,
                                  Indexing Store);
  void forget(Hash Key) { Known.erase(Key); }

  RecordParts Parts = RecordParts::WithoutDeclarations;

private:
  void makeFilesPortable(Record &Unit);
  void makeTextsPortable(Record &Unit) const;

  Workspace &Paths;
  Cache &Memos;
  std::unordered_map<Hash, std::shared_ptr<const Record>> Known;
  /// By directory and spelling, the portable paths of the files that units
  /// read.
  llvm::StringMap<llvm::StringMap<std::string>> PortablePaths;
};

} // namespace tia

#endif
