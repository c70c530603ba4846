#include "indexer/platform/Cache.h"
#include "indexer/store/Units.h"

namespace tia {

constexpr StringRef FilesMemo = "file hashes";

Cache::Cache(StringRef BuildDirectory) : Path(indexPath(BuildDirectory)) {
  if (Expected<Index> Opened = Index::open(Path))
    Store = std::move(*Opened);
  else
    Problem = toString(Opened.takeError());
  if (Store)
    llvm::consumeError(Store->dropOldTables());
  Files.emplace(get(FilesMemo, 0).value_or(""));
}

std::optional<std::string> Cache::get(StringRef Name, Hash Stamp) {
  std::lock_guard Lock(Mutex);
  return Store ? Store->getMemo(Name, Stamp) : std::nullopt;
}

void Cache::put(std::string Name, Hash Stamp, std::string Data) {
  std::lock_guard Lock(Mutex);
  Writes.emplace_back(
      [Name = std::move(Name), Stamp, Data = std::move(Data)](Index &Into) {
        return Into.putMemo(Name, Stamp, Data);
      });
}

bool Cache::use(llvm::function_ref<Error(Index &)> Work) {
  std::lock_guard Lock(Mutex);
  if (!Store)
    return false;
  if (Error Failed = Work(*Store)) {
    Problem = toString(std::move(Failed));
    Store.reset();
  }
  return Store.has_value();
}

void Cache::flush() {
  if (std::optional<std::string> Facts = Files->save())
    put(FilesMemo.str(), 0, std::move(*Facts));
  if (!Writes.empty())
    use([&](Index &Into) {
      return Into.transaction([&]() -> Error {
        for (const auto &Write : Writes)
          if (Error Failed = Write(Into))
            return Failed;
        return Error::success();
      });
    });
  Writes.clear();
}

void Cache::prune(const llvm::StringSet<> &Outputs) {
  // Another process may hold the lock. There is always a next time.
  if (Store)
    llvm::consumeError(Store->pruneMemos(
        [&](StringRef File) { return Outputs.contains(File); }));
}

std::optional<size_t> Cache::countRecords() {
  size_t Count = 0;
  if (use([&](Index &In) { return tia::countRecords(In).moveInto(Count); }))
    return Count;
  return std::nullopt;
}

} // namespace tia
