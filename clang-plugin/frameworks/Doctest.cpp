#include "clang-plugin/frameworks/Counters.h"
#include "clang-plugin/frameworks/Frameworks.h"

using namespace llvm;

namespace tia {

/// `TestCase(...) * "name"`. For a template, a constructor does that.
static std::optional<std::string> doctestName(const Function &SetUp) {
  for (const GlobalValue *Part : countedParts(SetUp))
    if (const auto *Body = dyn_cast<Function>(Part))
      if (const CallBase *Call =
              findCall(*Body, "_ZN7doctest6detail8TestCasemlEPKc"))
        return stringArgument(*Call, 1);
  return std::nullopt;
}

void findDoctestTests(ArrayRef<VariableSetUp> SetUps, FoundTests &Found) {
  // TEST_SUITE_BEGIN passes its decorators to the cases that follow it.
  const Function *OpenSuite = nullptr;
  FoundTests Cases, Suites;
  bool IsClosed = true;
  for (auto [Body, Variable] : SetUps) {
    if (!Variable.contains("DOCTEST_ANON_"))
      continue;
    if (findCall(*Body, "_ZN7doctest6detail12setTestSuiteE")) {
      const CallBase *Name =
          findCall(*Body, "_ZN7doctest6detail9TestSuitemlEPKc");
      IsClosed = Name && stringArgument(*Name, 1) == "";
      OpenSuite = IsClosed ? nullptr : Body;
      Suites.push_back({RegistrationKind::Bookkeeping, "", "", Body});
    } else if (std::optional<std::string> Name = doctestName(*Body)) {
      Cases.push_back({RegistrationKind::DoctestCase, "", *Name, Body});
      if (OpenSuite)
        Cases.push_back({RegistrationKind::DoctestCase, "", *Name, OpenSuite});
    } else if (OpenSuite) {
      // A case with a computed name may rely on it.
      return;
    }
  }
  // A suite that is left open reaches into the next unit.
  if (IsClosed) {
    append_range(Found, Cases);
    append_range(Found, Suites);
  }
}

} // namespace tia
