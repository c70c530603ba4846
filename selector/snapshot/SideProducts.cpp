#include "selector/snapshot/SideProducts.h"
#include "selector/snapshot/FileKinds.h"
#include "support/Files.h"
#include "llvm/Support/Path.h"

namespace tia {

/// The first change that Matters, or empty.
static std::string firstBlamed(const Blame &Changes,
                               llvm::function_ref<bool(StringRef)> Matters) {
  for (const auto &[Path, Cause] : Changes)
    if (Matters(Path))
      return Cause;
  return "";
}

/// The rule of CMake's `<target>_autogen` depends on every source of its
/// target, so each file is judged by itself.
static std::string blameForQtFile(StringRef File, const Blame &Changes,
                                  const CurrentBuild &Build) {
  namespace path = llvm::sys::path;
  StringRef Target = path::filename(File.split("_autogen/").first);
  std::string Settings = ("/" + Target + "_autogen.dir/").str();
  llvm::StringSet<> Inputs;
  for (const std::string &Input : readDependencyFile(File + ".d"))
    Inputs.insert(Build.Paths.canonical(Build.Paths.BuildDirectory, Input));
  StringRef Stem = path::stem(File);
  bool IsOfMoc = Stem.consume_front("moc_") || File.ends_with(".moc");
  bool IsOfUic = !IsOfMoc && Stem.consume_front("ui_");
  return firstBlamed(Changes, [&](StringRef Path) {
    if (Inputs.contains(Path) ||
        (Path.contains(Settings) && Path.ends_with("Info.json")))
      return true;
    if (IsOfUic)
      return path::filename(Path) == (Stem + ".ui").str();
    // Before Qt 5.15, moc does not say what it has read.
    return IsOfMoc && Inputs.empty() &&
           (path::stem(Path) == Stem || Path.ends_with(".json") ||
            (isSourceOrHeader(Path) && !isSourceFile(Path) &&
             Path.contains(".h")));
  });
}

Blame changedSideProducts(const Blame &Changes, const CurrentBuild &Build) {
  Workspace &Paths = Build.Paths;
  // By command, the change that it may have seen.
  Blame Commands;
  for (const auto &[Output, Step] : Build.Rules.customSteps()) {
    // It may copy or pack a whole folder.
    Strings Named = filesNamedBy(Step, Paths);
    llvm::erase_if(Named, [&](StringRef Path) {
      return pathBelow(Path, Paths.Root) ||
             pathBelow(Paths.BuildDirectory, Path);
    });
    auto Own = Changes.find(Output);
    std::string Cause = Own != Changes.end()
                            ? Own->second
                            : firstBlamed(Changes, [&](StringRef Path) {
                                return llvm::any_of(Named, [&](StringRef In) {
                                  return pathBelow(In, Path);
                                });
                              });
    if (!Cause.empty())
      Commands[Step.Command] = Cause;
  }

  Blame Found;
  int64_t Configured = modified(Build.Rules.Manifest);
  for (const FileState &File : Build.Current.Files) {
    if (!StringRef(File.Path).starts_with(BuildPrefix) || File.IsBehindLink)
      continue;
    std::string Path = Paths.absolute(File.Path), Cause;
    if (StringRef(File.Path).contains("_autogen/") &&
        (isSourceOrHeader(Path) || Path.ends_with(".moc"))) {
      Cause = blameForQtFile(Path, Changes, Build);
    } else if (File.Origin == FileOrigin::Loose) {
      // Nearly every unit reads a header such as `config.h`, which CMake wrote
      // before the manifest.
      bool MayBeBuilt = !isSourceOrHeader(Path) || modified(Path) > Configured;
      StringRef Stem = llvm::sys::path::filename(Path).split('.').first;
      for (const auto &[Line, Change] : Commands)
        if (Cause.empty() && !StringRef(File.Path).contains("_autogen/") &&
            (MayBeBuilt || llvm::is_contained(identifiersIn(Line), Stem) ||
             StringRef(Line).contains(llvm::sys::path::filename(Path))))
          Cause = Change;
    }
    if (!Cause.empty())
      Found[Path] = Cause;
  }
  return Found;
}

} // namespace tia
