// Finds the initialisers that concern only the readers of some variables:
//
//   static const std::string Banner = "hello";
//   static bool IsSet = (Codec = zip, true);
//
// All that such a one calls is recorded or harmless, so it leaves nothing
// behind but in the variables that this code mentions. It can still crash, hang
// or leak. The program's listing runs it too, and would show that.
//
// A library's registry (Registries.h) counts as one more variable, which the
// library's users read.
#ifndef TIA_SELECTOR_GRAPH_INITIALIZERS_H
#define TIA_SELECTOR_GRAPH_INITIALIZERS_H

#include "selector/graph/ProgramGraph.h"

namespace tia {

/// Leads from start-up to each initialiser, or else from the variables that a
/// confined one mentions. Code has no edges to initialisers yet.
std::shared_ptr<const Subgraph> initializersOf(const ProgramGraph &Code,
                                               StartUpView View);

} // namespace tia

#endif
