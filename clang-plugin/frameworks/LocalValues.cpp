#include "clang-plugin/frameworks/LocalValues.h"
#include "clang-plugin/frameworks/Frameworks.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace tia {

static bool keepsItsAddress(const AllocaInst &Slot) {
  return all_of(Slot.users(), [&](const User *Use) {
    const auto *Store = dyn_cast<StoreInst>(Use);
    return Store ? Store->getValueOperand() != &Slot
                 : isa<LoadInst>(Use) ||
                       cast<Instruction>(Use)->isLifetimeStartOrEnd();
  });
}

/// Null unless one store decides what Load gets.
static const Value *onlyValueOf(const LoadInst &Load) {
  const auto *Slot = dyn_cast<AllocaInst>(Load.getPointerOperand());
  if (!Slot || !keepsItsAddress(*Slot))
    return nullptr;
  const StoreInst *Only = nullptr;
  SmallSetVector<const Instruction *, 8> Starts;
  Starts.insert(&Load);
  // NOLINTNEXTLINE(modernize-loop-convert): Starts grows.
  for (size_t Next = 0; Next < Starts.size(); ++Next) {
    const StoreInst *Last = nullptr;
    for (const Instruction *I = Starts[Next]; I && !Last; I = I->getPrevNode())
      if (const auto *Store = dyn_cast<StoreInst>(I);
          Store && Store->getPointerOperand() == Slot)
        Last = Store;
    if (Last && Only && Last != Only)
      return nullptr;
    if (Last)
      Only = Last;
    else
      for (const BasicBlock *Before : predecessors(Starts[Next]->getParent()))
        Starts.insert(&Before->back());
  }
  return Only ? Only->getValueOperand() : nullptr;
}

const Value *originOf(const Value *Used) {
  // Variables that are assigned to each other in a loop have no origin.
  constexpr int MostCopies = 8;
  for (int Copies = 0; Copies < MostCopies; ++Copies) {
    const auto *Load = dyn_cast<LoadInst>(Used);
    const Value *Stored = Load ? onlyValueOf(*Load) : nullptr;
    if (!Stored)
      break;
    Used = Stored;
  }
  return Used;
}

std::optional<std::string> literalGivenTo(StringRef Callee, const Value *Used) {
  const auto *Call = dyn_cast<CallBase>(originOf(Used));
  return Call && calleeName(*Call) == Callee ? stringArgument(*Call, 0)
                                             : std::nullopt;
}

std::vector<const CallBase *> callsOf(const Module &Unit, StringRef Start) {
  std::vector<const CallBase *> Calls;
  for (const Function &Callee : Unit)
    if (Callee.getName().starts_with(Start))
      for (const Use &U : Callee.uses())
        if (const auto *Call = dyn_cast<CallBase>(U.getUser());
            Call && Call->isCallee(&U))
          Calls.push_back(Call);
  return Calls;
}

static bool isInLoop(const BasicBlock &Block) {
  SmallSetVector<const BasicBlock *, 8> After;
  After.insert(succ_begin(&Block), succ_end(&Block));
  // NOLINTNEXTLINE(modernize-loop-convert): After grows.
  for (size_t Next = 0; Next < After.size(); ++Next)
    for (const BasicBlock *Later : successors(After[Next]))
      After.insert(Later);
  return After.contains(&Block);
}

bool passesCommandLine(const CallBase &Call) {
  const Function &Caller = *Call.getFunction();
  return Caller.getName() == "main" && Caller.arg_size() > 1 &&
         !isInLoop(*Call.getParent()) &&
         any_of(Call.args(), [&](const Use &Argument) {
           return originOf(Argument) == Caller.getArg(1);
         });
}

size_t countUses(const Value &Used, const Function &Body) {
  return count_if(Used.users(), [&](const User *Use) {
    const auto *I = dyn_cast<Instruction>(Use);
    return I && I->getFunction() == &Body;
  });
}

} // namespace tia
