// The canonical hash of a function.
//
// Arguments, blocks and instructions are numbered in the order in which a walk
// along the control flow first meets them, so names and layout do not count.
// Everything else about an instruction does.
#ifndef TIA_CLANG_PLUGIN_IR_FUNCTIONHASHER_H
#define TIA_CLANG_PLUGIN_IR_FUNCTIONHASHER_H

#include "clang-plugin/SourceFacts.h"
#include "clang-plugin/ir/ConstantHasher.h"
#include "clang-plugin/ir/ControlFlow.h"

namespace tia {

void hashFunction(PartialHash &Out, const llvm::Function &Body,
                  ConstantHasher &Constants, const Unwinding &Calls,
                  const SourceFacts &Facts);

} // namespace tia

#endif
