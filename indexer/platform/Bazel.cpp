#include "indexer/platform/Bazel.h"
#include "support/Files.h"
#include "llvm/Support/Regex.h"
#include <filesystem>

namespace tia {

std::string bazelBuildOf(StringRef Path) {
  static const llvm::Regex Sandbox("/sandbox/[^/]+/[0-9]+/execroot/"),
      Build("^.*/execroot/[^/]+/bazel-out/[^/]+/bin/");
  std::string Outside = Sandbox.sub("/execroot/", Path) + "/";
  llvm::SmallVector<StringRef> Found;
  return Build.match(Outside, &Found) ? Found[0].drop_back().str() : "";
}

std::optional<BazelLayout> BazelLayout::find(StringRef BuildDirectory,
                                             StringRef Current) {
  if (bazelBuildOf(BuildDirectory) != BuildDirectory)
    return std::nullopt;
  BazelLayout Found;
  Found.ExecutionRoot = BuildDirectory.rsplit("/bazel-out/").first;
  Found.Build = BuildDirectory.substr(Found.ExecutionRoot.size() + 1);
  Found.Sandbox = bazelBuildOf(Current) == BuildDirectory
                      ? Current.rsplit("/" + Found.Build).first.str()
                      : Found.ExecutionRoot;
  Found.Sources = readText(Found.ExecutionRoot + "/../../DO_NOT_BUILD_HERE");
  return Found.Sources.empty() ? std::nullopt : std::optional(Found);
}

std::string BazelLayout::folderOf(StringRef Directory, StringRef Path) const {
  // Bazel sets PWD to the first, so that objects do not hold the second.
  if (Directory != "/proc/self/cwd" &&
      !Directory.rsplit('/').first.ends_with("/execroot"))
    return Directory.str();
  Path.consume_front("./");
  return Path.starts_with("bazel-out/") || Path.starts_with("external/")
             ? ExecutionRoot
             : Sources;
}

std::optional<std::string> BazelLayout::fromBuild(StringRef Path) const {
  for (const std::string &Root : {Sandbox, ExecutionRoot})
    if (std::optional<StringRef> Below = pathBelow(Root, Path))
      return std::filesystem::path(joinPath(ExecutionRoot, *Below))
          .lexically_relative(joinPath(ExecutionRoot, Build));
  return std::nullopt;
}

std::string BazelLayout::locate(StringRef FromBuild) const {
  // What a test has to itself. The rest of a sandbox links to the real files.
  bool IsPrivate = FromBuild.contains(".runfiles") ||
                   FromBuild.starts_with("../testlogs") ||
                   FromBuild.starts_with("../../../_tmp");
  std::string Path =
      std::filesystem::path(
          joinPath(joinPath(IsPrivate ? Sandbox : ExecutionRoot, Build),
                   FromBuild))
          .lexically_normal();
  return StringRef(Path).rtrim('/').str();
}

std::string BazelLayout::linkCommand(StringRef Output) const {
  std::string Parameters = (Output + "-2.params").str();
  if (!isRegularFile(Parameters))
    return "";
  std::string Toolchain =
      readText(ExecutionRoot + "/../../external/local_config_cc/BUILD");
  StringRef Driver =
      StringRef(Toolchain).split(R"("gcc": ")").second.split('"').first;
  return ("\"" + Driver + "\" \"@" + Parameters + "\"").str();
}

} // namespace tia
