// The index as `tia` uses it: reads may miss, and writes wait for the end, so
// that nothing wrong with the index can change an answer.
#ifndef TIA_INDEXER_PLATFORM_CACHE_H
#define TIA_INDEXER_PLATFORM_CACHE_H

#include "indexer/platform/FileHashes.h"
#include "indexer/store/Index.h"
#include "support/OnceEach.h"
#include "llvm/ADT/StringSet.h"
#include <functional>

namespace tia {

class Cache {
public:
  explicit Cache(StringRef BuildDirectory);

  // Several threads may call these two at once.
  std::optional<std::string> get(StringRef Name, Hash Stamp);
  void put(std::string Name, Hash Stamp, std::string Data);

  /// Runs Work at once, and gives whether it succeeded. After a failure, the
  /// index is not used again.
  bool use(llvm::function_ref<Error(Index &)> Work);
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
  std::vector<std::function<Error(Index &)>> Writes;
};

} // namespace tia

#endif
