// Turns frames into portable records, each once, so that binaries which link
// the same object share its record.
#ifndef TIA_INDEXER_SCAN_RECORDPOOL_H
#define TIA_INDEXER_SCAN_RECORDPOOL_H

#include "indexer/platform/ObjectFiles.h"
#include "indexer/platform/Workspace.h"
#include "indexer/record/RecordCodec.h"
#include <set>
#include <unordered_map>

namespace tia {

using SharedRecords = std::vector<std::shared_ptr<const Record>>;

/// The content of a `.tia` section. Owner is as for decodeRecord.
struct RecordSection {
  StringRef Frames;
  BufferOwner Owner;
};

class RecordPool {
public:
  explicit RecordPool(Workspace &Paths) : Paths(Paths) {}

  /// Decodes what is new, on all cores, and gives the first problem.
  Error add(ArrayRef<RecordSection> Sections);
  Expected<SharedRecords> unitsIn(const RecordSection &Section);
  /// Object is a member of the input file Path.
  Expected<SharedRecords> unitsIn(const Member &Object, StringRef Path);
  void forget(Hash Key) { Known.erase(Key); }

  /// Each Record::BuildDirectory so far, which portable records lack.
  std::set<std::string> BuildDirectories;

private:
  void makeFilesPortable(Record &Unit);
  void makeTextsPortable(Record &Unit) const;

  Workspace &Paths;
  std::unordered_map<Hash, std::shared_ptr<const Record>> Known;
  /// By directory and spelling, the portable paths of the files that units
  /// read.
  llvm::StringMap<llvm::StringMap<std::string>> PortablePaths;
};

} // namespace tia

#endif
