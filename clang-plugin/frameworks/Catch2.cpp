// Catch2 2 and 3.
#include "clang-plugin/frameworks/Counters.h"
#include "clang-plugin/frameworks/Frameworks.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace tia {

/// `NameAndTags(StringRef("name"), StringRef())`: the name is the last but one
/// StringRef that is made before it.
static std::optional<std::string> catchName(const Function &Body) {
  SmallVector<const CallBase *> Made;
  for (const Instruction &I : instructions(Body)) {
    if (calleeName(I).starts_with("_ZN5Catch9StringRefC"))
      Made.push_back(cast<CallBase>(&I));
    else if (calleeName(I).starts_with("_ZN5Catch11NameAndTagsC") &&
             Made.size() >= 2)
      return stringArgument(*Made.end()[-2], 1);
  }
  return std::nullopt;
}

/// The names of a template's cases are joined at run time, from a literal such
/// as "name - ".
static std::optional<std::string> catchPrefix(const Function &SetUp) {
  for (const GlobalValue *Part : countedParts(SetUp)) {
    const auto *Body = dyn_cast<Function>(Part);
    if (!Body || !findCall(*Body, "_ZN5Catch11NameAndTagsC"))
      continue;
    for (const Instruction &I : instructions(*Body))
      if (const auto *Call = dyn_cast<CallBase>(&I))
        for (int Position = 0; Position < 3; ++Position)
          if (auto Text = stringArgument(*Call, Position);
              Text && Text->size() > 3 && Text->ends_with(" - "))
            return Text;
  }
  return std::nullopt;
}

void findCatch2Tests(ArrayRef<VariableSetUp> SetUps, FoundTests &Found) {
  for (auto [Body, Variable] : SetUps) {
    if (Variable.contains("autoRegistrar") &&
        findCall(*Body, "_ZN5Catch7AutoRegC")) {
      if (auto Name = catchName(*Body); Name && !Name->empty())
        Found.push_back({RegistrationKind::CatchCase, "", *Name, Body});
    } else if (Variable.contains("globalRegistrar")) {
      if (auto Prefix = catchPrefix(*Body))
        Found.push_back({RegistrationKind::CatchTemplate, "", *Prefix, Body});
    }
  }
}

} // namespace tia
