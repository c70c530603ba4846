// Bazel's folders. It runs each action in an execution root, which links to the
// sources and holds the build directory:
//
//   OUTPUT_BASE/execroot/NAME/bazel-out/CONFIGURATION/bin
//
// A sandbox has a copy of what its action needs, under a new number each time:
//
//   OUTPUT_BASE/sandbox/KIND/NUMBER/execroot/NAME/...
#ifndef TIA_INDEXER_PLATFORM_BAZEL_H
#define TIA_INDEXER_PLATFORM_BAZEL_H

#include "support/Basics.h"
#include <optional>

namespace tia {

/// The build directory in which Path lies, or its copy in a sandbox. Empty if
/// there is none.
std::string bazelBuildOf(StringRef Path);

class BazelLayout {
public:
  /// Current is the present folder, which may lie in a sandbox. Both are real.
  static std::optional<BazelLayout> find(StringRef BuildDirectory,
                                         StringRef Current);

  /// Where a compiler in Directory has looked for Path.
  std::string folderOf(StringRef Directory, StringRef Path) const;
  /// Relative to the build directory, if Path is in either execution root.
  std::optional<std::string> fromBuild(StringRef Path) const;
  /// The reverse.
  std::string locate(StringRef FromBuild) const;
  /// The line that has linked Output, for ExecutionRoot. Empty if unknown.
  std::string linkCommand(StringRef Output) const;

  std::string Sources, ExecutionRoot;
  /// The sandbox's execution root, or else ExecutionRoot.
  std::string Sandbox;

private:
  /// "bazel-out/k8-fastbuild/bin".
  std::string Build;
};

} // namespace tia

#endif
