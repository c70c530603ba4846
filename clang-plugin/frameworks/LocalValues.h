// Follows values through local variables. The IR is not optimised yet, so each
// variable is a stack slot.
#ifndef TIA_CLANG_PLUGIN_FRAMEWORKS_LOCALVALUES_H
#define TIA_CLANG_PLUGIN_FRAMEWORKS_LOCALVALUES_H

#include "support/Basics.h"
#include "llvm/IR/InstrTypes.h"

namespace tia {

/// What was stored in the variable that Used is loaded from, if that is the
/// same on every path. Else Used itself.
const llvm::Value *originOf(const llvm::Value *Used);

/// The literal in `Callee("literal")`, if Used comes from such a call.
std::optional<std::string> literalGivenTo(StringRef Callee,
                                          const llvm::Value *Used);

/// The direct calls of the functions whose names start so.
std::vector<const llvm::CallBase *> callsOf(const llvm::Module &Unit,
                                            StringRef Start);

/// Whether `main` makes the call, at most once, and passes on its own `argv`.
bool passesCommandLine(const llvm::CallBase &Call);

/// How often the instructions of Body have Used as an operand.
size_t countUses(const llvm::Value &Used, const llvm::Function &Body);

} // namespace tia

#endif
