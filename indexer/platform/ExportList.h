// The names that a binary exports, by their hashes.
#ifndef TIA_INDEXER_PLATFORM_EXPORTLIST_H
#define TIA_INDEXER_PLATFORM_EXPORTLIST_H

#include "support/Basics.h"
#include <functional>
#include <memory>
#include <mutex>
#include <numeric>
#include <utility>

namespace tia {

class ExportList {
public:
  ExportList() = default;
  explicit ExportList(std::vector<Hash> Hashes)
      : Shared(new State{{}, std::move(Hashes)}) {}
  /// Read is called at the first use. Few commands have one.
  explicit ExportList(std::function<std::vector<Hash>()> Read)
      : Shared(new State{std::move(Read)}) {}

  ArrayRef<Hash> hashes() const {
    return Shared ? ArrayRef(state().Hashes) : ArrayRef<Hash>();
  }
  /// It does not depend on their order.
  Hash sum() const { return Shared ? state().Sum : 0; }

private:
  struct State {
    std::function<std::vector<Hash>()> Read;
    std::vector<Hash> Hashes;
    Hash Sum = 0;
    std::once_flag IsReady;
  };
  const State &state() const {
    std::call_once(Shared->IsReady, [&Own = *Shared] {
      if (Own.Read)
        Own.Hashes = std::exchange(Own.Read, nullptr)();
      Own.Sum = std::accumulate(Own.Hashes.begin(), Own.Hashes.end(), Hash{0});
    });
    return *Shared;
  }

  std::shared_ptr<State> Shared;
};

std::vector<Hash> hashesOf(const auto &Names) {
  std::vector<Hash> Hashes;
  Hashes.reserve(Names.size());
  for (StringRef Name : Names)
    Hashes.push_back(hashOf(Name));
  return Hashes;
}

} // namespace tia

#endif
