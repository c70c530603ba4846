// cmocka cannot list its cases, so they are read from the array that is passed
// to it. Each element has a name, a body, a set-up and a tear-down.
#include "clang-plugin/frameworks/Frameworks.h"
#include "clang-plugin/frameworks/LocalValues.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace tia {

/// The constant that fills the array, if only Run looks at it.
static const GlobalVariable *cmockaTableOf(const CallBase &Run) {
  const Value *Array = Run.getArgOperand(1)->stripPointerCasts();
  const auto *Table = dyn_cast<GlobalVariable>(Array);
  if (Table ? !Table->hasLocalLinkage() : !isa<AllocaInst>(Array))
    return nullptr;
  for (const User *Use : Array->users()) {
    const auto *Copy = dyn_cast<MemCpyInst>(Use);
    const auto *I = dyn_cast<Instruction>(Use);
    if (Copy && !Table && Copy->getDest() == Array) {
      Table = dyn_cast<GlobalVariable>(Copy->getSource());
      if (!Table || !Table->hasPrivateLinkage())
        return nullptr;
    } else if (Use != &Run && Use != Run.getArgOperand(1) &&
               !(I && I->isLifetimeStartOrEnd())) {
      return nullptr;
    }
  }
  return Table;
}

static bool readCmockaTable(const CallBase &Run, FoundTests &Found) {
  const GlobalVariable *Table =
      Run.arg_size() == 5 ? cmockaTableOf(Run) : nullptr;
  const auto *Rows =
      Table ? dyn_cast<ConstantArray>(Table->getInitializer()) : nullptr;
  if (!Rows)
    return false;
  // A private constant counts as part of the function that uses it.
  const Function &Caller = *Run.getFunction();
  bool IsPrivate = Table->hasPrivateLinkage();
  const GlobalValue *Holder = Table;
  if (IsPrivate)
    Holder = &Caller;
  for (const Use &Element : Rows->operands()) {
    const auto *Row = dyn_cast<ConstantStruct>(Element);
    StringRef Name;
    if (!Row || Row->getNumOperands() < 4 ||
        !getConstantStringInfo(Row->getOperand(0), Name) || Name.empty() ||
        !isa<Function>(Row->getOperand(1)))
      return false;
    for (unsigned Field = 1; Field < 4; ++Field)
      if (const auto *Root = dyn_cast<Function>(Row->getOperand(Field)))
        // A case's set-up may be that of the group too.
        addFromTable({RegistrationKind::CmockaCase, "", Name.str(), Root},
                     IsPrivate && countUses(*Root, Caller) ? nullptr : Holder,
                     Found);
  }
  return true;
}

void findCmockaTests(const Module &Unit, FoundTests &Found) {
  auto Add = [&](bool IsKnown, const CallBase &Call) {
    Found.push_back({IsKnown ? RegistrationKind::RunnerCall
                             : RegistrationKind::UnknownCases,
                     "cmocka", "", Call.getFunction()});
  };
  for (const CallBase *Call : callsOf(Unit, "_cmocka_run_group_tests"))
    if (!readCmockaTable(*Call, Found))
      Add(false, *Call);
  for (const CallBase *Call : callsOf(Unit, "cmocka_set_test_filter"))
    Add(Call->arg_size() == 1 &&
            literalGivenTo("getenv", Call->getArgOperand(0)) ==
                "CMOCKA_TEST_FILTER",
        *Call);
  for (const CallBase *Call : callsOf(Unit, "cmocka_set_message_output"))
    Add(false, *Call);
}

} // namespace tia
