// The index as `tia` uses it: reads may miss, and writes wait for the end, so
// that nothing wrong with the index can change an answer.
#ifndef TIA_INDEXER_PLATFORM_CACHE_H
#define TIA_INDEXER_PLATFORM_CACHE_H

#include "indexer/platform/FileHashes.h"
#include "indexer/store/Index.h"
#include "support/OnceEach.h"
#include "llvm/ADT/StringSet.h"
#include <functional>
#include <unordered_set>

namespace tia {

class Cache {
public:
  explicit Cache(StringRef BuildDirectory);

  // Several threads may call these two at once.
  std::optional<std::string> get(StringRef Name, Hash Stamp);
  void put(std::string Name, Hash Stamp, std::string Data);

  /// Adds a record that came from a compiler cache, or was never stored.
  void offerRecord(StringRef Source, const Frame &Packed);
  void flush();
  /// Once the whole build was read: forgets what it neither has nor can make.
  void prune(const llvm::StringSet<> &Outputs);

  /// Nothing while the index cannot be used.
  std::optional<size_t> countRecords();

  const std::string Path;
  /// Why the index cannot be used. Empty if it can.
  std::string Problem;

  /// As in FileHashes::of.
  Hash hashOfFile(StringRef File, const std::optional<FileStatus> &Status) {
    return Files->of(File, Status);
  }

  // For this command only. Each link names the same tools and runtime
  // libraries.
  OnceEach<std::string, Hash> ToolStamps;
  OnceEach<std::string, std::optional<llvm::file_magic>> Magics;

private:
  std::mutex Mutex;
  std::optional<Index> Store;
  std::optional<FileHashes> Files;
  /// The keys of records. Stored is read from the index at the first offer.
  std::optional<std::unordered_set<Hash>> Stored;
  std::unordered_set<Hash> Offered;
  std::vector<std::function<Error(Index &)>> Writes;
};

} // namespace tia

#endif
