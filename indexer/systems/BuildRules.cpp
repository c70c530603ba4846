#include "indexer/systems/BuildRules.h"

namespace tia {

std::unique_ptr<BuildRules> readBuildRules(Workspace &Paths, StringRef Config,
                                           Cache *Memos) {
  if (std::unique_ptr<BuildRules> Rules = readNinjaRules(Paths, Config, Memos))
    return Rules;
  if (std::unique_ptr<BuildRules> Rules = readMakefileRules(Paths))
    return Rules;
  return std::make_unique<BuildRules>();
}

} // namespace tia
