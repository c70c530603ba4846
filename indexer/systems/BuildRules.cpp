#include "indexer/systems/BuildRules.h"
#include "support/Files.h"
#include "llvm/Support/Path.h"

namespace tia {

std::unique_ptr<BuildRules> readBuildRules(Workspace &Paths, StringRef Config,
                                           Cache *Memos) {
  if (std::unique_ptr<BuildRules> Rules = readNinjaRules(Paths, Config, Memos))
    return Rules;
  if (std::unique_ptr<BuildRules> Rules = readMakefileRules(Paths))
    return Rules;
  return std::make_unique<BuildRules>();
}

Strings filesNamedBy(const BuildStep &Step, Workspace &Paths) {
  Strings Words = splitWords(Step.Command), Files;
  std::string Directory = Step.Directory;
  for (size_t I = 0; I < Words.size(); ++I) {
    StringRef Word = Words[I];
    if (Word == "cd" && I + 1 < Words.size())
      Directory = joinPath(Directory, Words[++I]);
    else if (Word.contains('=') || !Word.starts_with("-"))
      Files.push_back(Paths.canonical(
          Directory, Word.substr(Word.rfind('=') + 1).ltrim("@<")));
  }
  return Files;
}

bool isCompiledFile(StringRef Path) {
  StringRef Name = llvm::sys::path::filename(Path);
  return Name.ends_with(".o") || Name.ends_with(".a") ||
         Name.rtrim(".0123456789").ends_with(".so");
}

} // namespace tia
