// Qt Test lists the slots of its test object by itself. Only the class of that
// object has to be found.
#include "clang-plugin/frameworks/Frameworks.h"
#include "clang-plugin/frameworks/LocalValues.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace tia {

/// Empty unless Object is a local variable.
static StringRef classOfTestObject(const Value *Object) {
  const auto *Slot = dyn_cast<AllocaInst>(originOf(Object));
  const auto *Type =
      Slot ? dyn_cast<StructType>(Slot->getAllocatedType()) : nullptr;
  // "class.ns::Name", perhaps with a number after it.
  return Type && Type->hasName()
             ? Type->getName().split('.').second.split('.').first
             : "";
}

/// A test may call another through Qt, by `SLOT(name())` or `invokeMethod`.
static void findSlotsCalledByName(const Module &Unit, FoundTests &Found) {
  for (const GlobalVariable &Literal : Unit.globals()) {
    StringRef Text;
    if (!Literal.hasPrivateLinkage() || !getConstantStringInfo(&Literal, Text))
      continue;
    bool IsSlot = Text.starts_with("1") && Text.ends_with("()");
    for (const User *Use : Literal.users())
      if (const auto *I = dyn_cast<Instruction>(Use);
          I && (IsSlot || calleeName(*I).contains("invokeMethod")))
        Found.push_back({RegistrationKind::RunnerCall, "Qt slot",
                         (IsSlot ? Text.drop_front().drop_back(2) : Text).str(),
                         I->getFunction()});
  }
}

void findQtTests(const Module &Unit, FoundTests &Found) {
  if (!callsOf(Unit, "_ZN5QTest").empty())
    findSlotsCalledByName(Unit, Found);
  for (StringRef Callee : {"_ZN5QTest5qExecEP", "_ZN5QTest5qInitEP"})
    for (const CallBase *Call : callsOf(Unit, Callee))
      if (Call->arg_size() > 0)
        addRunnerCall("Qt Test", classOfTestObject(Call->getArgOperand(0)),
                      *Call, Found);
}

} // namespace tia
