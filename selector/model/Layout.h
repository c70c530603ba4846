// Where the files of a snapshot are, beyond what it says itself.
#ifndef TIA_SELECTOR_MODEL_LAYOUT_H
#define TIA_SELECTOR_MODEL_LAYOUT_H

#include "selector/model/Glob.h"
#include "selector/model/Snapshot.h"

namespace tia {

constexpr llvm::StringLiteral TraceMapFile = ".tia-trace.json";

struct Layout {
  /// The build directory as seen from the root, for example "build".
  std::string BuildPath;
  /// Portable paths of the files and folders of the running CI job.
  Strings Workflow;

  /// The baseline was not built, so it cannot show what these do: presets,
  /// package manifests, and this toolchain file.
  bool IsFromRevision = false;
  std::string Toolchain;
  /// The portable path of the trace map in use.
  std::string Traces;

  bool isTraceMap(StringRef Path) const;

  /// A glob may spell a file of the build either way.
  bool matches(const Glob &Files, StringRef Path) const;
  /// Whether the glob matches a program or a library of State.
  bool matchesBinary(const Glob &Files, const Snapshot &State) const;
};

} // namespace tia

#endif
