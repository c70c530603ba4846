// Each macro of Boost.Test defines `NAME_registrar<line><counter>`, inside one
// namespace for each enclosing suite.
#include "clang-plugin/frameworks/Frameworks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace tia {

/// Tells the kind by the registrar's constructor.
static std::optional<FoundTest> recognizeRegistrar(const VariableSetUp &SetUp) {
  const CallBase *Call =
      SetUp.Variable.contains("_registrar")
          ? findCall(*SetUp.Body,
                     "_ZN5boost9unit_test9ut_detail24auto_test_unit_registrarC")
          : nullptr;
  if (!Call)
    return std::nullopt;
  StringRef Parameters = calleeName(*Call).split("registrarC").second.substr(2);
  if (Parameters == "i")
    return FoundTest{RegistrationKind::Bookkeeping, "", "", SetUp.Body};

  std::string Qualified = demangle(SetUp.Variable);
  SmallVector<StringRef> Scopes(split(Qualified, "::"));
  StringRef Name = Scopes.pop_back_val().rsplit("_registrar").first;
  if (Parameters.starts_with("NS0_13basic_cstring"))
    return FoundTest{RegistrationKind::BoostSuite, "", Name.str(), SetUp.Body};
  // BOOST_DATA_TEST_CASE(n) makes the suite `n`, and `ncase` fills it.
  if (!Parameters.starts_with("PNS0_9test_case") && !Scopes.empty() &&
      Name == Scopes.back().str() + "case")
    return FoundTest{RegistrationKind::BoostData, join(Scopes, "/"),
                     Scopes.back().str(), SetUp.Body};
  return FoundTest{RegistrationKind::BoostCase, join(Scopes, "/"), Name.str(),
                   SetUp.Body};
}

void findBoostTests(ArrayRef<VariableSetUp> SetUps, FoundTests &Found) {
  // BOOST_TEST_DECORATOR concerns whatever is registered next.
  SmallVector<const Function *> Decorators;
  for (const VariableSetUp &SetUp : SetUps) {
    if (SetUp.Variable.contains("decorator_collector")) {
      Decorators.push_back(SetUp.Body);
    } else if (std::optional<FoundTest> Test = recognizeRegistrar(SetUp)) {
      Found.push_back(*Test);
      if (Test->Kind != RegistrationKind::Bookkeeping)
        for (const Function *Decorator : std::exchange(Decorators, {}))
          Found.push_back({Test->Kind, Test->Suite, Test->Name, Decorator});
    }
  }
}

} // namespace tia
