// Marks what the roots reach: first the product's, then the tests', then those
// of the code that is never reported. Each vertex keeps the first mark it gets.
#ifndef TIA_SELECTOR_DEADCODE_LIVENESS_H
#define TIA_SELECTOR_DEADCODE_LIVENESS_H

#include "selector/deadcode/Roots.h"

namespace tia::dead {

struct Mark {
  Reach Level = Reach::None;
  /// The vertex before it on a chain from a root, unless it is one.
  VertexId From = NoVertex;
  /// Set for a root.
  const Root *Start = nullptr;
};

/// One for each vertex. The marks point into Starts.
std::vector<Mark> markLive(const UseGraph &G, const Roots &Starts);

} // namespace tia::dead

#endif
