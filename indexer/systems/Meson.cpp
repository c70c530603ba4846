#include "indexer/systems/Meson.h"
#include "support/Files.h"

namespace tia {

static llvm::json::Value mesonInfo(StringRef BuildDirectory, StringRef Name) {
  return llvm::expectedToOptional(
             parseJson(readText(BuildDirectory + "/meson-info/" + Name)))
      .value_or(nullptr);
}

std::vector<Entry> readMesonEntries(StringRef BuildDirectory) {
  llvm::json::Value Tests = mesonInfo(BuildDirectory, "intro-tests.json");
  std::vector<Entry> Entries;
  if (!Tests.getAsArray())
    return Entries;
  for (const llvm::json::Value &Test : *Tests.getAsArray()) {
    llvm::json::Path::Root Place;
    llvm::json::ObjectMapper Fields(Test, Place);
    Entry Found;
    std::map<std::string, std::string> Environment;
    std::optional<std::string> Folder;
    std::optional<int> Seconds;
    bool IsParallel = true;
    if (!Fields || !Fields.map("name", Found.Name) ||
        !Fields.map("cmd", Found.Run.Words) ||
        !Fields.map("env", Environment) || !Fields.map("workdir", Folder) ||
        !Fields.map("timeout", Seconds) ||
        !Fields.map("is_parallel", IsParallel))
      return {};
    Found.Run.Directory = Folder.value_or(BuildDirectory.str());
    Found.Properties["WORKING_DIRECTORY"] = {Found.Run.Directory};
    for (const auto &[Name, Value] : Environment) {
      Found.Run.Environment[Name] = Value;
      Found.Properties["ENVIRONMENT"].push_back(Name + "=" + Value);
    }
    if (Seconds > 0)
      Found.Properties["TIMEOUT"] = {std::to_string(*Seconds)};
    if (Test.getAsObject()->getString("protocol") == "tap")
      Found.Properties["FAIL_REGULAR_EXPRESSION"] = {
          "(^|\n)(not ok|Bail out!)"};
    if (!IsParallel)
      Found.Properties["RUN_SERIAL"] = {"ON"};
    Entries.push_back(std::move(Found));
  }
  return Entries;
}

} // namespace tia
