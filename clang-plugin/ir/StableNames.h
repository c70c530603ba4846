// Replaces the names that the compiler numbers, so that an edit does not rename
// its neighbours.
//
// Any choice here is safe as long as no two symbols of a unit get one name: a
// name that passes to other code brings another hash with it.
#ifndef TIA_CLANG_PLUGIN_IR_STABLENAMES_H
#define TIA_CLANG_PLUGIN_IR_STABLENAMES_H

#include "clang-plugin/frameworks/Counters.h"
#include "clang-plugin/ir/FunctionHasher.h"

namespace tia {

/// Has an entry for exactly those globals that are recorded as symbols.
NameTable stableNames(const llvm::Module &Unit, ShapeHasher &Shapes,
                      const Unwinding &Calls, const SourceFacts &Facts,
                      const CounterLabels &Counters);

} // namespace tia

#endif
