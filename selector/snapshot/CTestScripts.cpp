#include "selector/snapshot/CTestScripts.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

/// The scripts of GoogleTest, Catch2 and doctest put a test `x_NOT_BUILT` in
/// place of the cases.
static bool isProjectsOwn(StringRef Script) {
  return !Script.ends_with("/CMakeFiles/tia-exec.cmake") &&
         !StringRef(readText(Script)).contains("_NOT_BUILT");
}

static void addScriptsOfFolder(const std::string &Folder, Strings &Scripts) {
  std::string Text = readText(Folder + "/CTestTestfile.cmake");
  for (StringRef Line : llvm::split(Text, '\n')) {
    bool IsFolder = Line.consume_front("subdirs(");
    if (!IsFolder && !Line.consume_front("include("))
      continue;
    std::string Path = joinPath(Folder, Line.rsplit(')').first.trim('"'));
    if (IsFolder && realPath(Path) != realPath(Folder))
      addScriptsOfFolder(Path, Scripts);
    else if (!IsFolder && isProjectsOwn(Path))
      Scripts.push_back(std::move(Path));
  }
}

Strings scriptsThatCTestRuns(const std::string &BuildDirectory) {
  Strings Scripts;
  addScriptsOfFolder(BuildDirectory, Scripts);
  for (StringRef Name : {"CTestCustom.cmake", "CTestCustom.ctest"})
    if (std::string Path = joinPath(BuildDirectory, Name); isRegularFile(Path))
      Scripts.push_back(std::move(Path));
  return Scripts;
}

bool changesCTestScripts(const BaseFiles &Changes, const CurrentBuild &Build) {
  if (Changes.Configured && Changes.Configured->Base.TestScripts !=
                                Changes.Configured->Current.TestScripts)
    return true;
  std::set<std::string> Scripts;
  std::string Text;
  for (const std::string &Path :
       scriptsThatCTestRuns(Build.Paths.BuildDirectory)) {
    Scripts.insert({Path, realPath(Path)});
    Text += StringRef(readText(Path)).lower();
  }
  std::vector<StringRef> Words = identifiersIn(Text);
  bool Includes = llvm::is_contained(Words, "include");
  bool Reads = Includes || llvm::is_contained(Words, "file") ||
               llvm::is_contained(Words, "execute_process");
  auto MayBeRead = [&](StringRef Path) {
    return (Includes && Path.ends_with(".cmake")) ||
           (Reads &&
            StringRef(Text).contains(llvm::sys::path::filename(Path).lower()));
  };
  auto HasChanged = [&](const std::string &Script) {
    return Changes.Overlay.contains(Script) ||
           Changes.Products.Changed.contains(Script);
  };
  return llvm::any_of(Scripts, HasChanged) ||
         llvm::any_of(llvm::make_first_range(Changes.Overlay), MayBeRead);
}

} // namespace tia
