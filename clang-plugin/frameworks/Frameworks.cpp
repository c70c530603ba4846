#include "clang-plugin/frameworks/Frameworks.h"
#include "clang-plugin/frameworks/LocalValues.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace tia {

FoundTests findTests(const Module &Unit, ArrayRef<StartUpCall> StartUp) {
  std::vector<VariableSetUp> SetUps;
  for (const StartUpCall &Call : StartUp)
    if (const GlobalVariable *Variable = initializedVariable(*Call.Callee))
      SetUps.push_back({cast<Function>(Call.Callee), Variable->getName()});
  FoundTests Found;
  findGoogleTests(Unit, SetUps, Found);
  findCatch2Tests(SetUps, Found);
  findDoctestTests(SetUps, Found);
  findBoostTests(SetUps, Found);
  findCppUTests(Unit, SetUps, Found);
  findCheckTests(Unit, Found);
  findCmockaTests(Unit, Found);
  findCriterionTests(Unit, Found);
  findQtTests(Unit, Found);
  findUnityTests(Unit, Found);
  return Found;
}

void addFromTable(FoundTest Test, const GlobalValue *Table, FoundTests &Found) {
  Found.push_back(std::move(Test));
  if (Table)
    Found.push_back({RegistrationKind::CaseTable, "", "", Table});
}

void addRunnerCall(StringRef Framework, StringRef Detail, const CallBase &Call,
                   FoundTests &Found) {
  Found.push_back({passesCommandLine(Call) ? RegistrationKind::RunnerCall
                                           : RegistrationKind::UnknownCases,
                   Framework.str(), Detail.str(), Call.getFunction()});
}

StringRef calleeName(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call ? Call->getCalledOperand()->getName() : "";
}

const CallBase *findCall(const Function &Body, StringRef Scope,
                         StringRef Part) {
  for (const Instruction &I : instructions(Body))
    if (calleeName(I).starts_with(Scope) && calleeName(I).contains(Part))
      return cast<CallBase>(&I);
  return nullptr;
}

std::optional<std::string> stringArgument(const CallBase &Call, int Position) {
  if (Position < 0)
    return "";
  if (static_cast<unsigned>(Position) >= Call.arg_size())
    return std::nullopt;
  const Value *Argument = Call.getArgOperand(Position);
  StringRef Text;
  if (getConstantStringInfo(Argument, Text))
    return Text.str();
  if (isa<AllocaInst>(Argument))
    for (const User *Use : Argument->users())
      if (const auto *Construct = dyn_cast<CallBase>(Use))
        if (calleeName(*Construct).starts_with("_ZNSt") &&
            Construct->arg_size() > 1 &&
            Construct->getArgOperand(0) == Argument &&
            getConstantStringInfo(Construct->getArgOperand(1), Text))
          return Text.str();
  return std::nullopt;
}

} // namespace tia
