#include "selector/deadcode/LibraryUses.h"
#include "indexer/record/Words.h"
#include "support/Files.h"
#include "llvm/ADT/DenseSet.h"

namespace tia::dead {

uint32_t LibraryUses::read(StringRef Header) {
  auto [Known, IsNew] = Headers.try_emplace(Header, Headers.size());
  uint32_t Index = Known->second;
  if (!IsNew)
    return Index;
  std::string Text = readText(Paths.absolute(Header));
  scanWords(Text, [&](StringRef Word, WordPlace) {
    // A template reaches a member of its argument in no other way.
    StringRef Before =
        StringRef(Text).take_front(Word.data() - Text.data()).rtrim();
    if (!Before.ends_with(".") && !Before.ends_with("->") &&
        !Before.ends_with("::") && !Before.ends_with("template"))
      return;
    auto &Holders = HeadersByWord[Word];
    if (Holders.empty() || Holders.back() != Index)
      Holders.push_back(Index);
  });
  return Index;
}

std::vector<uint32_t> LibraryUses::find(const Record &Unit,
                                        const Declarations &Found) {
  std::vector<bool> IsScanned(Unit.Files.size());
  for (const ScannedFile &File : Found.Files)
    IsScanned[File.File] = true;
  llvm::DenseSet<uint32_t> Included;
  for (auto [Index, File] : llvm::enumerate(Unit.Files))
    if (!IsScanned[Index])
      Included.insert(read(File.Path));
  auto IsInHeader = [&](uint32_t Word) {
    auto Known = HeadersByWord.find(Found.Words[Word]);
    return Known != HeadersByWord.end() &&
           llvm::any_of(Known->second, [&](uint32_t Header) {
             return Included.contains(Header);
           });
  };

  std::vector<uint32_t> Used;
  for (auto [Index, E] : llvm::enumerate(Found.Entities))
    if (E.Referenced == Usage::Hidden ||
        (E.Referenced == Usage::InSight && E.Parent && !E.IsPrivate &&
         llvm::any_of(E.Words, IsInHeader)))
      Used.push_back(Index);
  return Used;
}

} // namespace tia::dead
