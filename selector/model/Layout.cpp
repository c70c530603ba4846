#include "selector/model/Layout.h"
#include "indexer/platform/Workspace.h"
#include "support/Files.h"

namespace tia {

bool Layout::isTraceMap(StringRef Path) const {
  return Path == Traces || Path.ends_with(TraceMapFile);
}

bool Layout::matches(const Glob &Files, StringRef Path) const {
  std::optional<StringRef> InBuild = pathBelow(BuildPrefix, Path);
  if (!InBuild)
    return Files.matches(Path);
  return Files.matches(joinPath(BuildPath, *InBuild)) ||
         (StringRef(Files.text()).starts_with(BuildPrefix) &&
          Files.matches(Path));
}

bool Layout::matchesBinary(const Glob &Files, const Snapshot &State) const {
  return llvm::any_of(State.Programs, [&](const Program &P) {
    return !P.isScript() && matches(Files, P.Path);
  });
}

} // namespace tia
