// What a patch is to delete, while it is planned.
#ifndef TIA_SELECTOR_PATCH_DELETION_H
#define TIA_SELECTOR_PATCH_DELETION_H

#include "selector/patch/Cuts.h"

namespace tia::dead {

struct Deletion {
  /// By entity.
  std::vector<bool> Goes;
  /// By index into UseGraph::Files.
  std::vector<bool> FileGoes;
  /// For each entity that was to go at first, one for each of its extents.
  llvm::MapVector<VertexId, std::vector<Cut>> Cuts;
};

struct Spared {
  VertexId Id = 0;
  Hindrance Why;
};

} // namespace tia::dead

#endif
