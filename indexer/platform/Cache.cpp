#include "indexer/platform/Cache.h"

namespace tia {

constexpr StringRef FilesMemo = "file hashes";

Cache::Cache(StringRef BuildDirectory) : Path(indexPath(BuildDirectory)) {
  if (Expected<Index> Opened = Index::open(Path))
    Store = std::move(*Opened);
  else
    Problem = toString(Opened.takeError());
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

void Cache::offerRecord(StringRef Source, const Frame &Packed) {
  Offered.insert(Packed.Key);
  if (Store && !Stored) {
    std::vector<Hash> Keys = Store->recordKeys();
    Stored.emplace(Keys.begin(), Keys.end());
  }
  if (!Store || Stored->contains(Packed.Key))
    return;
  // The object's path is unknown here, so the source stands in for it.
  Writes.emplace_back([Source = Source.str(),
                       Bytes = Packed.Bytes.str()](Index &Into) {
    return Into.putRecord(Source, Source, cantFail(splitFrames(Bytes)).front());
  });
}

void Cache::flush() {
  if (std::optional<std::string> Facts = Files->save())
    put(FilesMemo.str(), 0, std::move(*Facts));
  if (!Store || Writes.empty())
    return;
  Index &Into = *Store;
  if (Error Failed = Into.transaction([&]() -> Error {
        for (const auto &Write : Writes)
          if (Error Failed = Write(Into))
            return Failed;
        return Error::success();
      })) {
    Problem = toString(std::move(Failed));
    Store.reset();
  }
  Writes.clear();
}

void Cache::prune(const llvm::StringSet<> &Outputs) {
  // Another process may hold the lock. There is always a next time.
  if (Store)
    llvm::consumeError(
        Store->prune([&](Hash Key) { return Offered.contains(Key); },
                     [&](StringRef File) { return Outputs.contains(File); }));
}

std::optional<size_t> Cache::countRecords() {
  if (!Store)
    return std::nullopt;
  Expected<size_t> Count = Store->countRecords();
  if (Count)
    return *Count;
  Problem = toString(Count.takeError());
  return std::nullopt;
}

} // namespace tia
