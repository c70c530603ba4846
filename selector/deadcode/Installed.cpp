#include "selector/deadcode/Installed.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

namespace tia::dead {

/// Takes the quoted words at the start of Text.
static Strings takeQuoted(StringRef &Text) {
  Strings Words;
  while ((Text = Text.ltrim()).consume_front("\"")) {
    auto [Word, Rest] = Text.split('"');
    Words.push_back(Word.str());
    Text = Rest;
  }
  return Words;
}

/// CMake's File API would say the same, but only after configuring again. The
/// generated scripts have just one form:
///   file(INSTALL DESTINATION "..." TYPE FILE FILES "/src/a.h" "/src/b.h")
static Strings installedByCMake(StringRef BuildDirectory) {
  Strings Found;
  Strings Scripts = {joinPath(BuildDirectory, "cmake_install.cmake")};
  llvm::StringSet<> Seen;
  while (!Scripts.empty()) {
    std::string Text = readText(Scripts.back());
    Scripts.pop_back();
    for (StringRef Rest = Text;
         !(Rest = Rest.split("file(INSTALL ").second).empty();) {
      Rest = Rest.split(" TYPE ").second.split(" FILES").second;
      llvm::append_range(Found, takeQuoted(Rest));
    }
    for (StringRef Rest = Text;
         !(Rest = Rest.split("include(").second).empty();)
      for (std::string &Script : takeQuoted(Rest))
        if (Script.ends_with("/cmake_install.cmake") &&
            Seen.insert(Script).second)
          Scripts.push_back(std::move(Script));
  }
  return Found;
}

static Strings installedByMeson(StringRef BuildDirectory) {
  Strings Found;
  if (auto Plan = llvm::expectedToOptional(llvm::json::parse(
          readText(BuildDirectory + "/meson-info/intro-installed.json"))))
    if (const llvm::json::Object *BySource = Plan->getAsObject())
      for (const auto &Item : *BySource)
        Found.push_back(Item.first.str());
  return Found;
}

void Installed::read(Workspace &Paths) {
  for (auto *Reader : {installedByCMake, installedByMeson})
    for (const std::string &Path : Reader(Paths.BuildDirectory))
      if (Path.starts_with('/'))
        Sources.insert(Paths.portable(realPath(Path)));
}

bool Installed::contains(StringRef Path) const {
  while (!Sources.contains(Path)) {
    if (Path.empty())
      return false;
    Path = llvm::sys::path::parent_path(Path);
  }
  return true;
}

} // namespace tia::dead
