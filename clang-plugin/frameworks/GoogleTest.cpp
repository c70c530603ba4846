// A macro is known by two signs together: the name of the variable that it
// defines, and the function of GoogleTest that the variable's initialiser
// calls. The variable's name rules out hand-written initialisers, which may do
// more than register a test.
#include "clang-plugin/frameworks/Frameworks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace tia {
namespace {

struct Macro {
  RegistrationKind Kind;
  /// Parts of two mangled names.
  StringRef Variable;
  StringRef Callee;
  /// Positions among the callee's arguments, counting `this`; -1 for none.
  int Suite;
  int Name;
};

using enum RegistrationKind;
constexpr Macro Macros[] = {
    {Test, "10test_info_E", "23MakeAndRegisterTestInfoE", 0, 1},
    {ValuePattern, "24gtest_registering_dummy_E", "14AddTestPatternE", 1, 2},
    {ValueInstance, "_dummy_", "25AddTestSuiteInstantiationE", -1, 1},
    {TypedTest, "_registered_", "8internal21TypeParameterizedTestI", 2, 3},
    {TypePattern, "_defined_", "20TypedTestSuitePState11AddTestNameE", 3, 4},
    {TypeInstance, "gtest_", "8internal26TypeParameterizedTestSuiteI", 3, 0},
    {SuiteState, "gtest_registered_test_names_", "25VerifyRegisteredTestNamesE",
     1, -1},
    {SuiteState, "gtest_allow_ignore_", "8internal13MarkAsIgnoredC", 1, -1},
};

std::optional<FoundTest> recognize(const Function &Initializer,
                                   StringRef Name) {
  if (!Name.contains("gtest_") && !Name.ends_with("10test_info_E"))
    return std::nullopt;

  // TYPED_TEST_SUITE_P passes no name to anything.
  if (Name.contains("gtest_typed_test_suite_p_state_"))
    return FoundTest{SuiteState,
                     Name.split("_p_state_").second.rsplit('_').first.str(), "",
                     &Initializer};

  // TEST_P does its work in a static method.
  const Function *Body = &Initializer;
  if (const CallBase *Call = findCall(*Body, "_Z", "13AddToRegistryEv"))
    Body = Call->getCalledFunction();

  for (const Macro &M : Macros) {
    const CallBase *Call = Body && Name.contains(M.Variable)
                               ? findCall(*Body, "_ZN7testing", M.Callee)
                               : nullptr;
    if (!Call)
      continue;
    std::optional<std::string> Suite = stringArgument(*Call, M.Suite);
    if (M.Kind == ValueInstance) {
      const CallBase *Holder =
          findCall(*Body, "_ZN7testing", "25GetTestSuitePatternHolderI");
      Suite = Holder ? stringArgument(*Holder, 1) : std::nullopt;
    }
    if (std::optional<std::string> Own = stringArgument(*Call, M.Name);
        Suite && Own)
      return FoundTest{M.Kind, *Suite, *Own, &Initializer};
  }
  return std::nullopt;
}

/// The instantiation of a type-parameterised suite mentions all its tests.
/// Their bodies, `gtest_suite_S_::N<T>::TestBody`, are told apart here.
std::optional<FoundTest> recognizeTypedBody(const Function &Body) {
  StringRef Name = Body.getName();
  auto [Before, Rest] = Name.split("gtest_suite_");
  if (!Name.ends_with("8TestBodyEv") || Rest.empty())
    return std::nullopt;
  constexpr size_t Decoration = StringRef("gtest_suite__").size();
  size_t Length = 0;
  // The scope's length has two digits, unless the suite's name is very long.
  if (Before.take_back(2).getAsInteger(10, Length) || Length <= Decoration)
    return std::nullopt;
  StringRef Suite = Rest.take_front(Length - Decoration);
  Rest = Rest.substr(Suite.size());
  if (!Rest.consume_front("_") || Rest.consumeInteger(10, Length) ||
      !Rest.substr(Length).starts_with("I"))
    return std::nullopt;
  return FoundTest{TypePattern, Suite.str(), Rest.take_front(Length).str(),
                   &Body};
}

/// Each instance of `RegisterTest` has a local class that makes the test.
void recognizeDynamic(const Function &Register, std::vector<FoundTest> &Found) {
  if (!Register.getName().starts_with("_ZN7testing12RegisterTestI"))
    return;
  const Function *Factory = Register.getParent()->getFunction(
      ("_ZZ" + Register.getName().substr(2) + "EN11FactoryImpl10CreateTestEv")
          .str());
  if (!Factory)
    return;
  for (const Use &U : Register.uses()) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    auto Literal = [&](int Position) {
      return Call && Call->isCallee(&U)
                 ? stringArgument(*Call, Position).value_or("")
                 : "";
    };
    Found.push_back({Dynamic, Literal(0), Literal(1), Factory});
  }
}

} // namespace

void findGoogleTests(const Module &Unit, ArrayRef<VariableSetUp> SetUps,
                     FoundTests &Found) {
  for (auto [Body, Variable] : SetUps)
    if (std::optional<FoundTest> Test = recognize(*Body, Variable))
      Found.push_back(std::move(*Test));
  for (const Function &F : Unit) {
    if (std::optional<FoundTest> Test = recognizeTypedBody(F))
      Found.push_back(std::move(*Test));
    recognizeDynamic(F, Found);
  }
}

} // namespace tia
