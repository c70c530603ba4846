// TEST defines a shell that can make the test, and an installer that registers
// the shell. TEST_ORDERED is left in start-up, since such tests need each
// other.
#include "clang-plugin/frameworks/Frameworks.h"
#include "clang-plugin/frameworks/LocalValues.h"

using namespace llvm;

namespace tia {

void findCppUTests(const Module &Unit, ArrayRef<VariableSetUp> SetUps,
                   FoundTests &Found) {
  const VariableSetUp *Shell = nullptr;
  for (const VariableSetUp &SetUp : SetUps) {
    const VariableSetUp *Before = std::exchange(Shell, &SetUp);
    const CallBase *Call = SetUp.Variable.contains("_Installer")
                               ? findCall(*SetUp.Body, "_ZN13TestInstallerC")
                               : nullptr;
    if (!Call || !Before || Call->arg_size() < 4 ||
        !Before->Variable.contains("_TestShell_instance") ||
        Call->getArgOperand(1)->getName() != Before->Variable)
      continue;
    std::optional<std::string> Group = stringArgument(*Call, 2),
                               Name = stringArgument(*Call, 3);
    if (Group && Name)
      for (const Function *Root : {Before->Body, SetUp.Body})
        Found.push_back({RegistrationKind::CppUTestCase, *Group, *Name, Root});
  }
  for (const CallBase *Call :
       callsOf(Unit, "_ZN21CommandLineTestRunner11RunAllTestsE"))
    // One overload calls the other.
    if (!Call->getFunction()->getName().starts_with(
            "_ZN21CommandLineTestRunner"))
      addRunnerCall("CppUTest", "", *Call, Found);
}

} // namespace tia
