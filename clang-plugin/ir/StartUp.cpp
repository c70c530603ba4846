#include "clang-plugin/ir/StartUp.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace tia {

static const GlobalVariable *asUserVariable(const Value *V) {
  const auto *Variable = dyn_cast<GlobalVariable>(V->stripInBoundsOffsets());
  if (!Variable || Variable->isDeclaration() || Variable->isConstant() ||
      Variable->hasPrivateLinkage() || Variable->getName().starts_with("_ZGV"))
    return nullptr;
  return Variable;
}

const GlobalVariable *initializedVariable(const GlobalValue &Global) {
  const auto *Helper = dyn_cast<Function>(&Global);
  if (!Helper || !Helper->getName().starts_with("__cxx_global_"))
    return nullptr;
  // A scalar is stored last; an object is the first thing passed to a call.
  const GlobalVariable *FirstMentioned = nullptr, *LastStored = nullptr;
  for (const Instruction &I : instructions(*Helper)) {
    if (const auto *Store = dyn_cast<StoreInst>(&I))
      if (const auto *Variable = asUserVariable(Store->getPointerOperand()))
        LastStored = Variable;
    if (!isa<LoadInst>(I))
      for (const Use &Operand : I.operands())
        if (!FirstMentioned && isa<Constant>(Operand))
          FirstMentioned = asUserVariable(Operand);
  }
  return LastStored ? LastStored : FirstMentioned;
}

bool gathersInitializers(const GlobalValue &Global) {
  const auto *Gatherer = dyn_cast<Function>(&Global);
  return Gatherer && Gatherer->hasLocalLinkage() &&
         (Global.getName().starts_with("_GLOBAL__sub_I_") ||
          Global.getName().starts_with("_GLOBAL__I_")) &&
         all_of(instructions(*Gatherer), [](const Instruction &I) {
           const auto *Call = dyn_cast<CallInst>(&I);
           return Call ? Call->getCalledFunction() && Call->arg_empty()
                       : isa<ReturnInst>(I);
         });
}

/// Each unit that includes <iostream> or Boost.Test has these. They set up an
/// object of the unit's own, and always in the same way.
static bool comesWithHeader(const GlobalValue &Callee) {
  const GlobalVariable *Variable = initializedVariable(Callee);
  return Variable &&
         is_contained({"_ZStL8__ioinit",
                       "_ZN5boost9unit_test12_GLOBAL__N_113unit_test_logE",
                       ("_ZN5boost9unit_test4data12_GLOBAL__N_127BOOST_TEST_DS_"
                        "INFINITE_SIZEE"),
                       "_ZN5boost3nfp12_GLOBAL__N_19no_paramsE",
                       "_ZN5boost11optional_nsL13in_place_initE",
                       "_ZN5boost11optional_nsL16in_place_init_ifE"},
                      Variable->getName());
}

std::vector<StartUpCall> startUpCalls(const Module &Unit) {
  std::vector<StartUpCall> Calls;
  for (bool AtExit : {false, true}) {
    const GlobalVariable *List =
        Unit.getNamedGlobal(AtExit ? "llvm.global_dtors" : "llvm.global_ctors");
    if (!List || !List->hasInitializer())
      continue;
    for (const Use &Item : List->getInitializer()->operands()) {
      const auto *Entry = cast<Constant>(Item);
      auto Priority = static_cast<uint32_t>(
          cast<ConstantInt>(Entry->getAggregateElement(0U))->getZExtValue());
      const auto *Callee = dyn_cast<GlobalValue>(
          Entry->getAggregateElement(1)->stripPointerCasts());
      if (!Callee)
        continue;
      if (!gathersInitializers(*Callee)) {
        Calls.push_back({Callee, Priority, AtExit});
        continue;
      }
      for (const Instruction &I : instructions(*cast<Function>(Callee)))
        if (const auto *Call = dyn_cast<CallInst>(&I))
          Calls.push_back({Call->getCalledFunction(), Priority, AtExit});
    }
  }
  erase_if(Calls, [](const StartUpCall &Call) {
    return comesWithHeader(*Call.Callee);
  });
  return Calls;
}

} // namespace tia
