#include "indexer/platform/Workspace.h"
#include "indexer/store/Index.h"
#include "support/Files.h"
#include "support/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <filesystem>

namespace tia {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// The nearest folder at or above Start that looks like a project's root.
static std::optional<std::string> enclosingRoot(StringRef Start) {
  for (StringRef At = Start; !At.empty(); At = path::parent_path(At))
    if (fs::exists(At + "/.tia.yaml") || fs::exists(At + "/.git"))
      return At.str();
  return std::nullopt;
}

static Expected<std::string> findBuildDirectory(StringRef Current) {
  if (findEnclosingBuild(Current) == Current)
    return Current.str();
  Strings Found;
  std::error_code Code;
  for (fs::directory_iterator It(Current, Code), End; It != End && !Code;
       It.increment(Code))
    if (findEnclosingBuild(It->path()) == It->path())
      Found.push_back(path::filename(It->path()).str());
  llvm::sort(Found);
  if (Found.size() == 1)
    return joinPath(Current, Found.front());
  if (Found.size() > 1)
    return failure("there are several build directories here (" +
                   llvm::join(Found, ", ") + "). Choose one with -p.");
  if (std::optional<std::string> Above = findEnclosingBuild(Current))
    return *Above;
  // As after `bear -- make`.
  if (isRegularFile(Current + "/compile_commands.json"))
    return Current.str();
  if (std::optional<std::string> Root = enclosingRoot(Current);
      Root && *Root != Current)
    return findBuildDirectory(*Root);
  return failure("there is no build directory here. Name one with -p.");
}

static llvm::StringMap<std::string> readCMakeCache(StringRef BuildDirectory) {
  llvm::StringMap<std::string> Entries;
  std::string Text = readText(BuildDirectory + "/CMakeCache.txt");
  for (StringRef Line : llvm::split(Text, '\n'))
    if (Line.starts_with("CMAKE_"))
      Entries[Line.split(':').first] = Line.split('=').second;
  return Entries;
}

static std::string sourceFolderOfMeson(StringRef BuildDirectory) {
  llvm::json::Value Info =
      llvm::expectedToOptional(
          parseJson(readText(BuildDirectory + "/meson-info/meson-info.json")))
          .value_or(nullptr);
  const llvm::json::Object *Folders =
      Info.getAsObject() ? Info.getAsObject()->getObject("directories")
                         : nullptr;
  return Folders ? Folders->getString("source").value_or("").str() : "";
}

static std::string sourceFolderOfAutomake(StringRef BuildDirectory) {
  std::string Text = readText(BuildDirectory + "/Makefile");
  StringRef Folder =
      StringRef(Text).split("\nabs_top_srcdir = ").second.split('\n').first;
  return fs::is_directory(Folder) ? realPath(Folder) : "";
}

/// For a build that does not say where its sources are.
static std::string guessRoot(StringRef BuildDirectory, StringRef Current) {
  return enclosingRoot(BuildDirectory)
      .value_or(enclosingRoot(Current).value_or(Current.str()));
}

Expected<Workspace> Workspace::find(StringRef BuildDirectory, StringRef Root) {
  Workspace W;
  W.Current = realPath(".");
  Expected<std::string> Chosen = BuildDirectory.empty()
                                     ? findBuildDirectory(W.Current)
                                     : BuildDirectory.str();
  if (!Chosen)
    return Chosen.takeError();
  if (!fs::is_directory(*Chosen))
    return failure("the build directory " + *Chosen +
                   " does not exist. Build first, or name another with -p.");
  W.BuildDirectory = realPath(*Chosen);
  W.CMakeCache = readCMakeCache(W.BuildDirectory);

  StringRef Configured = W.cmakeVariable("CMAKE_CACHEFILE_DIR");
  if (!Configured.empty() && realPath(Configured) != W.BuildDirectory)
    return failure("the build in " + *Chosen + " was configured in " +
                   Configured + ". Configure and build it where it is now.");
  std::string Home = W.cmakeVariable("CMAKE_HOME_DIRECTORY").str();
  if (Home.empty())
    Home = sourceFolderOfMeson(W.BuildDirectory);
  if (Home.empty())
    Home = sourceFolderOfAutomake(W.BuildDirectory);
  if ((W.Bazel = BazelLayout::find(W.BuildDirectory, W.Current))) {
    Home = W.Bazel->Sources;
    W.addSpelling(W.Bazel->ExecutionRoot, "<execroot>");
    W.addSpelling(W.Bazel->Sandbox, "<execroot>");
  }
  W.Root = realPath(!Root.empty()   ? Root.str()
                    : !Home.empty() ? Home
                                    : guessRoot(W.BuildDirectory, W.Current));
  if (!fs::is_directory(W.Root))
    return failure("the root " + W.Root +
                   " does not exist. Name the source folder with --root.");

  // A repository that ignores the root would hide all of its files.
  W.Top = W.Root;
  std::optional<std::string> Top =
      outputOf({{"git", "rev-parse", "--show-toplevel"}, W.Root});
  if (Top && (realPath(StringRef(*Top).drop_back()) == W.Root ||
              !outputOf({{"git", "ls-files"}, W.Root}).value_or("").empty())) {
    W.Top = realPath(StringRef(*Top).drop_back());
    W.UsesGit = true;
  }

  W.addSpelling(W.Root, "<root>");
  if (!Home.empty() && realPath(Home) == W.Root)
    W.addSpelling(Home, "<root>");
  W.addSpelling(W.Top, "<top>");
  W.addSpelling(W.BuildDirectory, BuildPrefix);
  W.addSpelling(Configured, BuildPrefix);
  return W;
}

std::string Workspace::canonical(StringRef Directory, StringRef Path) {
  std::string Joined = joinPath(
      Bazel ? Bazel->folderOf(Directory, Path) : Directory.str(), Path);
  std::string Parent = path::parent_path(Joined).str();
  return joinPath(
      RealDirectories->get(Parent, [&] { return realPath(Parent); }),
      path::filename(Joined));
}

std::string Workspace::portable(StringRef Path) const {
  if (std::optional<std::string> Made =
          Bazel ? Bazel->fromBuild(Path) : std::nullopt)
    return joinPath(BuildPrefix, *Made);
  std::optional<StringRef> InRoot = pathBelow(Root, Path);
  std::optional<StringRef> InBuild = pathBelow(BuildDirectory, Path);
  if (InBuild && !(InRoot && Root.size() >= BuildDirectory.size()))
    return joinPath(BuildPrefix, *InBuild);
  if (InRoot)
    return InRoot->str();
  if (pathBelow(Top, Path))
    return std::filesystem::path(Path.str()).lexically_relative(Root);
  return Path.str();
}

std::string Workspace::absolute(StringRef Portable) const {
  if (std::optional<StringRef> InBuild = pathBelow(BuildPrefix, Portable))
    return Bazel ? Bazel->locate(*InBuild) : joinPath(BuildDirectory, *InBuild);
  std::string Path = joinPath(Root, Portable);
  return Portable.contains("..")
             ? std::filesystem::path(Path).lexically_normal().string()
             : Path;
}

std::string Workspace::display(StringRef Portable) const {
  std::string Path = absolute(Portable);
  StringRef Shown = pathBelow(Current, Path).value_or(Path);
  return Shown.empty() ? "." : Shown.str();
}

void Workspace::addSpelling(StringRef Spelled, StringRef Placeholder) {
  if (Spelled.size() < 2 || !Spelled.starts_with("/") ||
      llvm::is_contained(llvm::make_first_range(Spellings), Spelled))
    return;
  Spellings.emplace_back(Spelled, Placeholder);
  llvm::sort(Spellings, [](const auto &A, const auto &B) {
    return A.first.size() > B.first.size();
  });
}

void Workspace::learnSpelling(StringRef Spelled, StringRef Portable) {
  std::optional<StringRef> InBuild = pathBelow(BuildPrefix, Portable);
  if (Spelled.consume_back(InBuild.value_or(Portable)) &&
      Spelled.consume_back("/"))
    addSpelling(Spelled, InBuild ? StringRef(BuildPrefix) : "<root>");
}

std::string Workspace::portableText(StringRef Text) const {
  auto ContinuesName = [](char C) {
    return llvm::isAlnum(C) || StringRef("_-.").contains(C);
  };
  std::string Result;
  for (size_t Slash = 0; (Slash = Text.find('/')) != StringRef::npos;) {
    Result += Text.take_front(Slash);
    Text = Text.substr(Slash);
    // With the root in /src, "/src/lib/src/a.c" must lose its first part only.
    StringRef Before = StringRef(Result).take_back(2);
    bool StartsPath = Before.empty() || Before == "-I" || Before == "-L" ||
                      !(ContinuesName(Before.back()) || Before.back() == '>');
    auto Match = llvm::find_if(Spellings, [&](const auto &Spelling) {
      size_t Size = Spelling.first.size();
      return StartsPath && Text.starts_with(Spelling.first) &&
             (Text.size() == Size || !ContinuesName(Text[Size]));
    });
    Result += Match == Spellings.end() ? "/" : Match->second;
    Text = Text.substr(Match == Spellings.end() ? 1 : Match->first.size());
  }
  return Result + Text.str();
}

StringRef Workspace::cmakeVariable(StringRef Name) const {
  auto Entry = CMakeCache.find(Name);
  return Entry == CMakeCache.end() ? StringRef() : StringRef(Entry->second);
}

} // namespace tia
