// A function's control flow as it would be if Clang knew all that cannot throw.
//
// Clang marks a function `nounwind` once it has emitted it, and later callers
// get a `call` where earlier ones got an `invoke` and a landing pad. So one
// inline function differs between units, and after an unrelated edit. This
// view has no such `invoke`, and none of the blocks that only it leads to.
#ifndef TIA_CLANG_PLUGIN_IR_CONTROLFLOW_H
#define TIA_CLANG_PLUGIN_IR_CONTROLFLOW_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace tia {

/// Which calls of a module can throw.
class Unwinding {
public:
  explicit Unwinding(const llvm::Module &Unit);
  bool mayThrow(const llvm::CallBase &Call) const;

private:
  bool bodyMayThrow(const llvm::Function &Body) const;

  llvm::DenseSet<const llvm::Function *> NeverThrow;
};

class ControlFlow {
public:
  ControlFlow(const llvm::Function &Body, const Unwinding &Calls);

  /// The blocks that can run.
  llvm::ArrayRef<const llvm::BasicBlock *> blocks() const { return Blocks; }
  bool isLive(const llvm::BasicBlock *Block) const {
    return Entries.contains(Block);
  }
  /// Where Block always goes next, or null if it may go several ways.
  const llvm::BasicBlock *onlySuccessor(const llvm::BasicBlock &Block) const;
  /// The block that continues Block as if the two were one, or null.
  const llvm::BasicBlock *continuation(const llvm::BasicBlock &Block) const;
  /// The first of the blocks that Block continues, or Block itself.
  const llvm::BasicBlock *chainStart(const llvm::BasicBlock *Block) const;

private:
  const Unwinding &Calls;
  llvm::SmallVector<const llvm::BasicBlock *, 16> Blocks;
  /// How many live edges enter each live block.
  llvm::SmallDenseMap<const llvm::BasicBlock *, unsigned, 16> Entries;
};

} // namespace tia

#endif
