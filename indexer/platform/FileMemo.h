// Keeps a hash that was worked out from a file, until that file changes.
#ifndef TIA_INDEXER_PLATFORM_FILEMEMO_H
#define TIA_INDEXER_PLATFORM_FILEMEMO_H

#include "support/Files.h"
#include <mutex>

namespace tia {

enum class FileFact : uint8_t {
  /// As in FileState.
  State,
  /// As in SourceFile.
  Bytes,
  /// The key of an object's only record, or else 0.
  RecordKey,
  /// 1 if the bytes of one of its frames match their key.
  IntactFrame,
  /// 1 if that holds for all the records of a snapshot.
  IntactRecords
};

/// Once it is loaded, several threads may use it.
class FileMemo {
public:
  /// Stored is empty, or comes from save.
  void load(StringRef Stored);

  Hash get(FileFact What, StringRef Path, const FileStatus &Status,
           llvm::function_ref<Hash()> WorkOut);
  /// FileFact::Bytes. 0 unless it is a regular file that can be read.
  Hash hashOfBytes(StringRef Path, const std::optional<FileStatus> &Status);
  /// A file could change again within the tick of its last change.
  bool isSettled(const FileStatus &Status) const {
    return Status.Touched < Recent;
  }
  /// All that was asked for. Nothing if none of that is new.
  std::optional<std::string> save();

private:
  /// Each is a key and its value. Known is sorted.
  std::vector<std::pair<Hash, Hash>> Known, Asked;
  bool HasNew = false;
  int64_t Recent = 0;
  std::mutex Mutex;
};

} // namespace tia

#endif
