// RUN_TEST and the generated runners hand on a function together with its name.
// Before Unity 2.5, a generated runner notes the name and calls the function.
#include "clang-plugin/frameworks/Frameworks.h"
#include "clang-plugin/frameworks/LocalValues.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include <set>

using namespace llvm;

namespace tia {

/// The case that the RUN_TEST of <tia/unity.h> runs, or null.
static const Function *filteredUnityCase(const CallBase &Call) {
  std::string Name = stringArgument(Call, 2).value_or("");
  bool IsPlain = !Name.empty() &&
                 all_of(Name, [](char C) { return isAlnum(C) || C == '_'; });
  const auto *Root =
      IsPlain ? dyn_cast<Function>(Call.getArgOperand(1)) : nullptr;
  return Root && Root->arg_empty() ? Root : nullptr;
}

/// The function that `Unity.CurrentTestName = "test_parses"` names, or null.
static const Function *announcedUnityCase(const Instruction &I) {
  const auto *Store = dyn_cast<StoreInst>(&I);
  StringRef Name;
  return Store && isa<GlobalVariable>(Store->getValueOperand()) &&
                 getUnderlyingObject(Store->getPointerOperand())->getName() ==
                     "Unity" &&
                 getConstantStringInfo(Store->getValueOperand(), Name)
             ? I.getModule()->getFunction(Name)
             : nullptr;
}

static void findUnityTestsIn(const Function &Body, FoundTests &Found) {
  StringSet<> Literals;
  // In C++, only such a call tells which name belongs to a function.
  MapVector<const Function *, std::set<std::string>> Filtered;
  MapVector<const Function *, size_t> Addresses, Announced;
  for (const Instruction &I : instructions(Body)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (const Function *Root = announcedUnityCase(I))
      ++Announced[Root];
    if (calleeName(I) == "tia_unity_run") {
      if (const Function *Root = filteredUnityCase(*Call))
        Filtered[Root].insert(stringArgument(*Call, 2).value_or(""));
      else
        Found.push_back({RegistrationKind::UnknownCases, "Unity", "", &Body});
    }
    for (const Use &Operand : I.operands()) {
      if (const auto *Root = dyn_cast<Function>(Operand)) {
        if (Root->arg_empty() && !(Call && Call->isCallee(&Operand)))
          ++Addresses[Root];
      } else if (StringRef Text; isa<GlobalVariable>(Operand) &&
                                 getConstantStringInfo(Operand, Text)) {
        Literals.insert(Text);
      }
    }
  }
  for (auto [Root, Count] : Announced)
    if (countUses(*Root, Body))
      Addresses.insert({Root, Count});
  if (!Filtered.empty())
    Found.push_back({RegistrationKind::RunnerCall, "Unity", "variable", &Body});
  for (auto [Root, Count] : Addresses) {
    std::set<std::string> Names = Filtered.lookup(Root);
    if (Literals.contains(Root->getName()))
      Names.insert(Root->getName().str());
    for (const std::string &Name : Names)
      addFromTable({RegistrationKind::UnityCase, "", Name, Root},
                   countUses(*Root, Body) == Count ? &Body : nullptr, Found);
    // A case with parameters has them in its name, which no filter can hold.
    if (Names.empty() && Root->getName().starts_with("runner_args"))
      Found.push_back({RegistrationKind::UnknownCases, "Unity", "", &Body});
  }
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
