// Each test has a pointer in the section `cr_tst`. It leads to the test's name,
// its suite, its body and its options.
#include "clang-plugin/frameworks/Frameworks.h"
#include "clang-plugin/frameworks/LocalValues.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace tia {

void findCriterionTests(const Module &Unit, FoundTests &Found) {
  for (const GlobalVariable &Pointer : Unit.globals()) {
    if (Pointer.getSection() != "cr_tst" || !Pointer.hasInitializer())
      continue;
    const auto *Test = dyn_cast<GlobalVariable>(Pointer.getInitializer());
    const auto *Fields = Test && Test->hasInitializer()
                             ? dyn_cast<ConstantStruct>(Test->getInitializer())
                             : nullptr;
    if (StringRef Name, Suite;
        Fields && Fields->getNumOperands() > 2 &&
        getConstantStringInfo(Fields->getOperand(0), Name) &&
        getConstantStringInfo(Fields->getOperand(1), Suite))
      addFromTable(
          {RegistrationKind::CriterionCase, Suite.str(), Name.str(), Test},
          &Pointer, Found);
    else if (Test)
      Found.push_back({RegistrationKind::UnknownCases, "Criterion", "", Test});
  }
  for (const CallBase *Run : callsOf(Unit, "criterion_run_all_tests"))
    if (none_of(callsOf(Unit, "criterion_handle_args"),
                [](const CallBase *Call) { return passesCommandLine(*Call); }))
      Found.push_back({RegistrationKind::UnknownCases, "Criterion", "",
                       Run->getFunction()});
}

} // namespace tia
