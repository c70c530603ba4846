#include "indexer/platform/FileHashes.h"
#include "indexer/record/Fields.h"
#include "llvm/ADT/STLExtras.h"
#include <chrono>

namespace tia {

FileHashes::FileHashes(StringRef Stored)
    : Settled(std::chrono::nanoseconds(
                  std::chrono::system_clock::now().time_since_epoch() -
                  std::chrono::seconds(2))
                  .count()) {
  std::vector<Hash> Flat;
  if (fromBytes(Stored, Flat))
    for (size_t I = 1; I < Flat.size(); I += 2)
      Known.emplace_back(Flat[I - 1], Flat[I]);
}

Hash FileHashes::of(StringRef Path, const std::optional<FileStatus> &Status) {
  if (!Status || !Status->IsRegular)
    return 0;
  Hash Key = combine(Status->Stamp, hashOf(Path)), Value = 0;
  auto Found = llvm::lower_bound(Known, std::pair(Key, Hash{0}));
  bool IsKnown = Found != Known.end() && Found->first == Key;
  if (IsKnown)
    Value = Found->second;
  else if (auto Bytes = llvm::expectedToOptional(readFile(Path)))
    Value = hashOf((*Bytes)->getBuffer());
  if (std::lock_guard Lock(Mutex); Value && Status->Touched < Settled) {
    Asked.emplace_back(Key, Value);
    HasNew |= !IsKnown;
  }
  return Value;
}

std::optional<std::string> FileHashes::save() {
  std::lock_guard Lock(Mutex);
  if (!std::exchange(HasNew, false))
    return std::nullopt;
  llvm::sort(Asked);
  Asked.erase(llvm::unique(Asked), Asked.end());
  std::vector<Hash> Flat;
  for (auto [Key, Value] : Asked)
    Flat.insert(Flat.end(), {Key, Value});
  return toBytes(Flat);
}

} // namespace tia
