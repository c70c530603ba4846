#include "selector/graph/LayerStore.h"
#include "selector/graph/LayerCodec.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <cstdio>

namespace tia {

static std::string prefixOf(const Binary &Code) {
  return llvm::utohexstr(hashOf(Code.Path), /*LowerCase=*/true);
}

LayerStore::LayerStore(std::string Folder, Hash Release, const Snapshot &Now)
    : Folder(std::move(Folder)), Release(Release) {
  std::vector<const Binary *> Linked = binariesOf(Now);
  llvm::erase_if(
      Linked, [](const Binary *B) { return B->Kind == BinaryKind::Archive; });
  llvm::DenseMap<const Record *, unsigned> Holders;
  for (const Binary *B : Linked)
    for (const auto &Unit : B->Units)
      ++Holders[Unit.get()];
  // Each program that links a static library has all of it in its layer. So
  // that the folder grows with the code and not with the programs, those that
  // hold little else are left out.
  constexpr double MostCopies = 4;
  for (const Binary *B : Linked) {
    double OwnUnits = 0;
    for (const auto &Unit : B->Units)
      OwnUnits += 1.0 / Holders[Unit.get()];
    if (OwnUnits * MostCopies > static_cast<double>(B->Units.size()))
      Kept.insert(prefixOf(*B));
  }
}

Hash LayerStore::keyOf(const Request &Wanted) const {
  return combine(combine(Release, Wanted.Fingerprint),
                 fingerprintOf(Wanted.Around, Wanted.Code));
}

std::pair<std::string, bool> LayerStore::claim(const Binary &Code, Hash Key) {
  std::string Name =
      prefixOf(Code) + "-" + llvm::utohexstr(Key, /*LowerCase=*/true);
  std::lock_guard Lock(Mutex);
  return {joinPath(Folder, Name), Asked.insert(Name).second};
}

Layer LayerStore::make(const Request &Wanted, Hash Key, StringRef File) {
  Layer Made = layerOf(Wanted.Code, Wanted.Around, Wanted.Exports);
  // Its binary may have been overwritten while tia read it.
  bool IsDamaged = llvm::any_of(Wanted.Code.Units, [](const auto &Unit) {
    return Unit->Symbols.provedDamaged();
  });
  if (!IsDamaged && !llvm::sys::fs::create_directories(Folder))
    llvm::consumeError(writeAtomically(File, encodeLayer(Made, Key)));
  std::lock_guard Lock(Mutex);
  Renewed.insert(prefixOf(Wanted.Code));
  return Made;
}

Layer LayerStore::get(const Request &Wanted) {
  if (!Kept.contains(prefixOf(Wanted.Code)))
    return layerOf(Wanted.Code, Wanted.Around, Wanted.Exports);
  Hash Key = keyOf(Wanted);
  std::string File = claim(Wanted.Code, Key).first;
  if (std::optional<Buffer> Bytes = llvm::expectedToOptional(readFile(File)))
    if (auto Known = decodeLayer(std::move(*Bytes), Key, Wanted.Code))
      return std::move(*Known);
  return make(Wanted, Key, File);
}

void LayerStore::prepare(const Request &Wanted) {
  if (!Kept.contains(prefixOf(Wanted.Code)))
    return;
  Hash Key = keyOf(Wanted);
  if (auto [File, IsFirst] = claim(Wanted.Code, Key);
      IsFirst && !statusOf(File))
    make(Wanted, Key, File);
}

void LayerStore::prune() {
  std::lock_guard Lock(Mutex);
  std::error_code Code;
  for (llvm::sys::fs::directory_iterator It(Folder, Code), End;
       It != End && !Code; It.increment(Code)) {
    StringRef Name = llvm::sys::path::filename(It->path());
    if (StringRef Prefix = Name.split('-').first;
        !Kept.contains(Prefix) ||
        (Renewed.contains(Prefix) && !Asked.contains(Name)))
      std::remove(It->path().c_str());
  }
}

} // namespace tia
