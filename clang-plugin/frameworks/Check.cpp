// Check cannot list its cases, so the calls that put a suite together are read
// here. A case is what Check can filter by: a TCase, with all its tests.
#include "clang-plugin/frameworks/Frameworks.h"
#include "clang-plugin/frameworks/LocalValues.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace tia {

/// START_TEST defines a pointer to the test's description. Before Check 0.13,
/// it defined a function.
static const GlobalValue *checkRootOf(const Value *Argument) {
  if (const auto *Load = dyn_cast<LoadInst>(Argument))
    return dyn_cast<GlobalVariable>(Load->getPointerOperand());
  return dyn_cast<GlobalValue>(Argument);
}

void findCheckTests(const Module &Unit, FoundTests &Found) {
  // libexpat's minicheck has Check's other names, but no filter and no log.
  if (!Unit.getFunction("_tcase_add_test"))
    return;
  // By the call that creates a case, the names of its suites. One that is not
  // known is empty.
  DenseMap<const Value *, Strings> Suites;
  for (const CallBase *Call : callsOf(Unit, "suite_add_tcase")) {
    if (calleeName(*Call) != "suite_add_tcase" || Call->arg_size() != 2)
      continue;
    Suites[originOf(Call->getArgOperand(1))].push_back(
        literalGivenTo("suite_create", Call->getArgOperand(0)).value_or(""));
  }

  struct Addition {
    const CallBase *Call;
    const GlobalValue *Root;
  };
  std::vector<Addition> Added;
  DenseMap<std::pair<const GlobalValue *, const Function *>, size_t> Counts;
  for (StringRef Callee : {"_tcase_add_test", "tcase_add_checked_fixture",
                           "tcase_add_unchecked_fixture"})
    for (const CallBase *Call : callsOf(Unit, Callee)) {
      bool IsTest = Callee.starts_with("_");
      if (Call->arg_size() < 3 ||
          literalGivenTo("tcase_create", Call->getArgOperand(0))
              .value_or("")
              .empty() ||
          (IsTest && !checkRootOf(Call->getArgOperand(1)))) {
        Found.push_back(
            {RegistrationKind::UnknownCases, "Check", "", Call->getFunction()});
        continue;
      }
      for (unsigned Position = 1; Position <= (IsTest ? 1U : 2U); ++Position)
        if (const GlobalValue *Root =
                checkRootOf(Call->getArgOperand(Position))) {
          Added.push_back({Call, Root});
          ++Counts[{Root, Call->getFunction()}];
        }
    }

  for (auto [Call, Root] : Added) {
    const Function &Body = *Call->getFunction();
    Strings Own = Suites.lookup(originOf(Call->getArgOperand(0)));
    if (Own.empty())
      Own.emplace_back();
    for (const std::string &Suite : Own)
      addFromTable(
          {RegistrationKind::CheckCase, Suite,
           literalGivenTo("tcase_create", Call->getArgOperand(0)).value_or(""),
           Root},
          countUses(*Root, Body) == Counts.lookup({Root, &Body}) ? &Body
                                                                 : nullptr,
          Found);
  }

  // A log that the program names itself is not there for tia.
  for (StringRef Callee : {"srunner_set_log", "srunner_set_xml"})
    for (const CallBase *Call : callsOf(Unit, Callee))
      Found.push_back({RegistrationKind::RunnerCall, "Check", Callee.str(),
                       Call->getFunction()});
}

} // namespace tia
