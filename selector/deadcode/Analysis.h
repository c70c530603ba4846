// Finds the code that nothing reaches.
//
// The rule behind every choice in this folder: whatever is not reported must
// still build and behave the same once all that is reported dead is deleted.
// So a use counts even where it generates no code, and code that cannot be
// reported keeps alive what it uses.
#ifndef TIA_SELECTOR_DEADCODE_ANALYSIS_H
#define TIA_SELECTOR_DEADCODE_ANALYSIS_H

#include "selector/deadcode/Liveness.h"

namespace tia::dead {

/// Its parts point into each other, so it stays where it is made.
struct Analysis {
  Inventory Builds;
  PathFilter Filter;
  UseGraph Graph;
  Roots Starts;
  std::vector<Mark> Marks;
};

Expected<std::unique_ptr<Analysis>> analyse(const InventoryOptions &Options,
                                            PathFilter Filter);

} // namespace tia::dead

#endif
