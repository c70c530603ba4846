// What installing a build would copy.
#ifndef TIA_SELECTOR_DEADCODE_INSTALLED_H
#define TIA_SELECTOR_DEADCODE_INSTALLED_H

#include "indexer/platform/Workspace.h"
#include "llvm/ADT/StringSet.h"

namespace tia::dead {

class Installed {
public:
  /// Adds what CMake or Meson has planned for this build. It runs nothing.
  void read(Workspace &Paths);
  /// Whether the portable Path, or a folder above it, is installed.
  bool contains(StringRef Path) const;

private:
  llvm::StringSet<> Sources;
};

} // namespace tia::dead

#endif
