#include "indexer/systems/BuildRules.h"
#include "support/Files.h"

namespace tia {

std::unique_ptr<BuildRules> readBuildRules(Workspace &Paths, StringRef Config,
                                           Cache *Memos) {
  if (std::unique_ptr<BuildRules> Rules = readNinjaRules(Paths, Config, Memos))
    return Rules;
  if (std::unique_ptr<BuildRules> Rules = readMakefileRules(Paths))
    return Rules;
  if (std::unique_ptr<BuildRules> Rules = readAutomakeRules(Paths))
    return Rules;
  auto Unknown = std::make_unique<BuildRules>();
  Unknown->HasFailed = isRegularFile(Paths.BuildDirectory + "/build.ninja");
  return Unknown;
}

} // namespace tia
