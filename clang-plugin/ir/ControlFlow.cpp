#include "clang-plugin/ir/ControlFlow.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

namespace tia {

/// Only then does the body tell what a call will run. Anything else may be
/// replaced when linking or loading, by a mock that throws.
static bool bodyIsFinal(const Function &F) {
  return !F.isDeclaration() &&
         (F.hasLocalLinkage() || F.hasLinkOnceODRLinkage() ||
          F.hasWeakODRLinkage() || F.hasAvailableExternallyLinkage());
}

Unwinding::Unwinding(const Module &Unit) {
  // Assume the best, then withdraw it from each function that proves wrong,
  // and look at its callers again.
  SetVector<const Function *> Work;
  for (const Function &F : Unit)
    if (bodyIsFinal(F)) {
      NeverThrow.insert(&F);
      if (!F.doesNotThrow())
        Work.insert(&F);
    }
  while (!Work.empty()) {
    const Function *F = Work.pop_back_val();
    if (!bodyMayThrow(*F))
      continue;
    NeverThrow.erase(F);
    for (const User *Use : F->users())
      if (const auto *Call = dyn_cast<CallBase>(Use))
        if (const Function *Caller = Call->getFunction();
            !Caller->doesNotThrow() && NeverThrow.contains(Caller))
          Work.insert(Caller);
  }
}

bool Unwinding::mayThrow(const CallBase &Call) const {
  if (NeverThrow.contains(Call.getCalledFunction()))
    return false;
  return isa<InvokeInst>(Call) || !Call.doesNotThrow();
}

bool Unwinding::bodyMayThrow(const Function &Body) const {
  ControlFlow Flow(Body, *this);
  for (const BasicBlock *Block : Flow.blocks())
    for (const Instruction &I : *Block) {
      const auto *Call = dyn_cast<CallInst>(&I);
      if (Call ? mayThrow(*Call) : !isa<InvokeInst>(I) && I.mayThrow())
        return true;
    }
  return false;
}

ControlFlow::ControlFlow(const Function &Body, const Unwinding &Calls)
    : Calls(Calls) {
  auto Enter = [&](const BasicBlock *Block) {
    if (Entries[Block]++ == 0)
      Blocks.push_back(Block);
  };
  Enter(&Body.getEntryBlock());
  // NOLINTNEXTLINE(modernize-loop-convert): Blocks grows.
  for (size_t Next = 0; Next < Blocks.size(); ++Next) {
    const BasicBlock *Block = Blocks[Next];
    if (const BasicBlock *Only = onlySuccessor(*Block))
      Enter(Only);
    else
      for_each(successors(Block), Enter);
  }
}

const BasicBlock *ControlFlow::onlySuccessor(const BasicBlock &Block) const {
  const Instruction *Last = Block.getTerminator();
  if (const auto *Invoke = dyn_cast<InvokeInst>(Last))
    return Calls.mayThrow(*Invoke) ? nullptr : Invoke->getNormalDest();
  return isa<BranchInst>(Last) ? Block.getSingleSuccessor() : nullptr;
}

const BasicBlock *ControlFlow::continuation(const BasicBlock &Block) const {
  const BasicBlock *Next = onlySuccessor(Block);
  bool Joins = Next && Entries.lookup(Next) == 1 && !Next->hasAddressTaken() &&
               !isa<PHINode>(Next->front());
  return Joins ? Next : nullptr;
}

const BasicBlock *ControlFlow::chainStart(const BasicBlock *Block) const {
  for (;;) {
    auto Before = find_if(predecessors(Block), [&](const BasicBlock *From) {
      return isLive(From) && continuation(*From) == Block;
    });
    if (Before == pred_end(Block))
      return Block;
    Block = *Before;
  }
}

} // namespace tia
