// RUN_TEST and the generated runners of each version all do one thing: they
// hand on a function together with its name.
#include "clang-plugin/frameworks/Frameworks.h"
#include "clang-plugin/frameworks/LocalValues.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace tia {

static void findUnityTestsIn(const Function &Body, FoundTests &Found) {
  StringSet<> Literals;
  MapVector<const Function *, size_t> Addresses;
  for (const Instruction &I : instructions(Body))
    for (const Use &Operand : I.operands()) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (const auto *Root = dyn_cast<Function>(Operand)) {
        if (Root->arg_empty() && !(Call && Call->isCallee(&Operand)))
          ++Addresses[Root];
      } else if (StringRef Text; isa<GlobalVariable>(Operand) &&
                                 getConstantStringInfo(Operand, Text)) {
        Literals.insert(Text);
      }
    }
  for (auto [Root, Count] : Addresses)
    if (StringRef Name = Root->getName(); Literals.contains(Name))
      addFromTable({RegistrationKind::UnityCase, "", Name.str(), Root},
                   countUses(*Root, Body) == Count ? &Body : nullptr, Found);
    // A case with parameters has them in its name, which no filter can hold.
    else if (Name.starts_with("runner_args"))
      Found.push_back({RegistrationKind::UnknownCases, "Unity", "", &Body});
}

void findUnityTests(const Module &Unit, FoundTests &Found) {
  if (!Unit.getFunction("UnityBegin") &&
      !Unit.getFunction("UnityDefaultTestRun"))
    return;
  for (const Function &Body : Unit)
    findUnityTestsIn(Body, Found);
  // Unity's own RUN_TEST never asks the filter.
  if (!callsOf(Unit, "UnityTestMatches").empty())
    for (const CallBase *Call : callsOf(Unit, "UnityParseOptions"))
      addRunnerCall("Unity", "", *Call, Found);
}

} // namespace tia
