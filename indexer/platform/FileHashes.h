// Keeps the hash of each file's bytes until the file changes, as git's index
// does.
#ifndef TIA_INDEXER_PLATFORM_FILEHASHES_H
#define TIA_INDEXER_PLATFORM_FILEHASHES_H

#include "support/Files.h"
#include <mutex>

namespace tia {

/// Several threads may use it.
class FileHashes {
public:
  /// Stored is empty, or comes from save.
  explicit FileHashes(StringRef Stored);

  /// 0 unless it is a regular file that can be read. Status is from before
  /// anything was read from it.
  Hash of(StringRef Path, const std::optional<FileStatus> &Status);
  /// All that was asked for. Nothing if none of that is new.
  std::optional<std::string> save();

private:
  /// The hash of a path and its status, and that of the bytes. Known is sorted.
  std::vector<std::pair<Hash, Hash>> Known, Asked;
  bool HasNew = false;
  /// A file that is newer could change again without getting another time.
  int64_t Settled;
  std::mutex Mutex;
};

} // namespace tia

#endif
