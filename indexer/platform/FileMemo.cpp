#include "indexer/platform/FileMemo.h"
#include "indexer/record/Fields.h"
#include "llvm/ADT/STLExtras.h"
#include <chrono>

namespace tia {

void FileMemo::load(StringRef Stored) {
  Recent = std::chrono::nanoseconds(
               std::chrono::system_clock::now().time_since_epoch() -
               std::chrono::seconds(2))
               .count();
  std::vector<Hash> Flat;
  if (fromBytes(Stored, Flat))
    for (size_t I = 1; I < Flat.size(); I += 2)
      Known.emplace_back(Flat[I - 1], Flat[I]);
}

Hash FileMemo::get(FileFact What, StringRef Path, const FileStatus &Status,
                   llvm::function_ref<Hash()> WorkOut) {
  Hash Key = combine(Status.Stamp, hashOf(Path) + static_cast<Hash>(What));
  auto Found = llvm::lower_bound(Known, std::pair(Key, Hash{0}));
  bool IsKnown = Found != Known.end() && Found->first == Key;
  Hash Value = IsKnown ? Found->second : WorkOut();
  if (std::lock_guard Lock(Mutex); isSettled(Status)) {
    Asked.emplace_back(Key, Value);
    HasNew |= !IsKnown;
  }
  return Value;
}

Hash FileMemo::hashOfBytes(StringRef Path,
                           const std::optional<FileStatus> &Status) {
  if (!Status || !Status->IsRegular)
    return 0;
  return get(FileFact::Bytes, Path, *Status, [&] {
    std::optional<Buffer> Bytes = llvm::expectedToOptional(readFile(Path));
    return Bytes ? hashOf((*Bytes)->getBuffer()) : 0;
  });
}

std::optional<std::string> FileMemo::save() {
  std::lock_guard Lock(Mutex);
  if (!std::exchange(HasNew, false))
    return std::nullopt;
  llvm::sort(Asked);
  std::vector<Hash> Flat;
  for (auto [Key, Value] : Asked)
    Flat.insert(Flat.end(), {Key, Value});
  return toBytes(Flat);
}

} // namespace tia
