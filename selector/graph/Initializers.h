// Finds the initialisers that concern only the readers of some variables:
//
//   static const std::string Banner = "hello";
//   static bool IsSet = (Codec = zip, true);
//
// All that such a one calls is recorded or harmless, so it leaves nothing
// behind but in the variables that this code mentions. It can still crash, hang
// or leak. The program's listing runs it too, and would show that.
#ifndef TIA_SELECTOR_GRAPH_INITIALIZERS_H
#define TIA_SELECTOR_GRAPH_INITIALIZERS_H

#include "selector/graph/Graph.h"

namespace tia {

struct StartUpStep {
  NodeId Id = 0;
  Hash Detail = 0;
  /// Set it for the steps that are to be examined.
  bool IsConfined = false;
  /// If it is confined, all that it may read or write.
  std::vector<NodeId> Variables;
  /// Covers the confined steps before it that share variables with it.
  Hash Order = 0;
};

/// Steps are in the order in which they run. Code has no edges to them yet.
void confineInitializers(const Graph &Code,
                         llvm::MutableArrayRef<StartUpStep> Steps);

} // namespace tia

#endif
