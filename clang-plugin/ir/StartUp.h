// Finds the code that runs before and after `main`.
#ifndef TIA_CLANG_PLUGIN_IR_STARTUP_H
#define TIA_CLANG_PLUGIN_IR_STARTUP_H

#include "llvm/IR/Module.h"
#include <vector>

namespace tia {

struct StartUpCall {
  const llvm::GlobalValue *Callee = nullptr;
  uint32_t Priority = 0;
  bool AtExit = false;
};

/// In order, one for each variable or constructor function. The function in
/// which Clang gathers a unit's initialisers is replaced by those it calls.
std::vector<StartUpCall> startUpCalls(const llvm::Module &Unit);

/// The variable that Global, if it is one of Clang's helper functions such as
/// `__cxx_global_var_init.7`, appears to set up or tear down. Otherwise null.
const llvm::GlobalVariable *
initializedVariable(const llvm::GlobalValue &Global);

/// Whether Global is the function that startUpCalls looks through.
bool gathersInitializers(const llvm::GlobalValue &Global);

} // namespace tia

#endif
