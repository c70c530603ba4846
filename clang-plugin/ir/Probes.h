// Makes a unit's functions say that they were entered
// (indexer/record/Probes.h).
//
// LLVM's own counters and SanitizerCoverage both need a runtime library, lose
// their data on `_exit`, and collide with a coverage or fuzzing build.
#ifndef TIA_CLANG_PLUGIN_IR_PROBES_H
#define TIA_CLANG_PLUGIN_IR_PROBES_H

#include "clang-plugin/SourceFacts.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tia {

/// Recorded is complete, and has its key. The standard library and the test
/// frameworks get no probes: the static graph covers them.
void addProbes(llvm::Module &Unit, const Record &Recorded,
               const Bodies &Defined);

} // namespace tia

#endif
