// Finds what the headers of libraries use of the project's code.
//
// Their calls show in the generated code, but `requires(T V) { V.stop(); }`
// leaves none. The compiler then knows only that `stop` was referenced. If the
// project names it as well, perhaps in dead code, the headers' words decide.
#ifndef TIA_SELECTOR_DEADCODE_LIBRARYUSES_H
#define TIA_SELECTOR_DEADCODE_LIBRARYUSES_H

#include "indexer/platform/Workspace.h"
#include "indexer/record/Declarations.h"

namespace tia::dead {

class LibraryUses {
public:
  explicit LibraryUses(const Workspace &Paths) : Paths(Paths) {}

  /// Indices into Found.Entities.
  std::vector<uint32_t> find(const Record &Unit, const Declarations &Found);

private:
  uint32_t read(StringRef Header);

  const Workspace &Paths;
  llvm::StringMap<uint32_t> Headers;
  llvm::StringMap<llvm::SmallVector<uint32_t, 2>> HeadersByWord;
};

} // namespace tia::dead

#endif
