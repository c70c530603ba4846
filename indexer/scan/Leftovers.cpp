// The file holds one hash for each leftover, of its path and its content.
// Losing it only selects more.
#include "indexer/scan/Leftovers.h"
#include "indexer/record/Fields.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include <set>

namespace tia {

static Hash leftoverKey(const FileState &File) {
  return combine(hashOf(File.Path), File.Content);
}

void dropLeftovers(std::vector<FileState> &Files, StringRef BuildDirectory) {
  std::vector<Hash> Keys;
  if (!fromBytes(readText(BuildDirectory + "/.tia/leftovers"), Keys))
    return;
  llvm::sort(Keys);
  llvm::erase_if(Files, [&](const FileState &File) {
    return File.Origin == FileOrigin::Loose &&
           llvm::binary_search(Keys, leftoverKey(File));
  });
}

std::vector<FileState> rememberLeftovers(std::vector<FileState> Files,
                                         ArrayRef<FileState> Loose,
                                         StringRef BuildDirectory) {
  std::set<Hash> Written;
  for (const FileState &File : Loose)
    Written.insert(leftoverKey(File));
  llvm::erase_if(Files, [&](const FileState &File) {
    return File.Origin == FileOrigin::Loose &&
           Written.erase(leftoverKey(File)) == 0;
  });
  std::string Folder = (BuildDirectory + "/.tia").str();
  if (!llvm::sys::fs::create_directories(Folder))
    llvm::consumeError(writeAtomically(
        Folder + "/leftovers",
        toBytes(std::vector<Hash>(Written.begin(), Written.end()))));
  return Files;
}

} // namespace tia
