#include "indexer/build/BuildRules.h"
#include "llvm/Support/Path.h"

namespace tia {

std::unique_ptr<BuildRules> readBuildRules(Workspace &Paths, StringRef Config) {
  if (std::unique_ptr<BuildRules> Rules = readNinjaRules(Paths, Config))
    return Rules;
  if (std::unique_ptr<BuildRules> Rules = readMakefileRules(Paths))
    return Rules;
  return std::make_unique<BuildRules>();
}

bool isCompiledFile(StringRef Path) {
  StringRef Name = llvm::sys::path::filename(Path);
  return Name.ends_with(".o") || Name.ends_with(".a") ||
         Name.rtrim(".0123456789").ends_with(".so");
}

} // namespace tia
