#include "clang-plugin/frameworks/Counters.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace tia {
namespace {

/// `<length><identifier>` within a mangled name.
struct Counted {
  StringRef Before;
  StringRef Identifier;
  StringRef After;
};

/// Boost's number comes last, in the last identifier of a variable's name.
std::optional<Counted> countedAtEnd(StringRef Name) {
  StringRef Whole = Name.drop_back(Name.ends_with("E"));
  StringRef Stem = Whole.rtrim("0123456789");
  if (Stem.size() == Whole.size() ||
      !(Stem.ends_with("_registrar") || Stem.ends_with("decorator_collector")))
    return std::nullopt;
  for (size_t Length = Whole.size() - Stem.size(); Length < Whole.size();
       ++Length)
    if (StringRef Before = Whole.drop_back(Length);
        Before.consume_back(utostr(Length)))
      return Counted{Before, Whole.take_back(Length),
                     Name.substr(Whole.size())};
  return std::nullopt;
}

std::optional<Counted> firstCounted(StringRef Name) {
  // All of these have a length of two digits.
  for (size_t At = 2; At < Name.size(); ++At) {
    if (!isDigit(Name[At - 1]) || !isDigit(Name[At - 2]) || isDigit(Name[At]))
      continue;
    StringRef Identifier =
        Name.substr(At, (Name[At - 2] - '0') * 10 + Name[At - 1] - '0');
    StringRef Start = Identifier;
    Start.consume_front("ns_");
    for (StringRef Stem : {"C_A_T_C_H_", "CATCH2_INTERNAL_", "autoRegistrar",
                           "globalRegistrar", "DOCTEST_ANON_"})
      if (Start.ltrim('_').starts_with(Stem))
        return Counted{Name.take_front(At - 2), Identifier,
                       Name.substr(At + Identifier.size())};
  }
  return countedAtEnd(Name);
}

std::string withoutNumberOf(StringRef Identifier) {
  StringRef Stem = Identifier.rtrim("0123456789");
  // `DOCTEST_ANON_TMP_10ITERATOR` has it in the middle.
  if (Stem.size() == Identifier.size())
    if (auto [Head, Tail] = Identifier.rsplit('_'); !Tail.empty())
      return (Head + "_" + Tail.ltrim("0123456789")).str();
  return Stem.str();
}

} // namespace

std::vector<const GlobalValue *> countedParts(const GlobalValue &Root) {
  SetVector<const GlobalValue *, std::vector<const GlobalValue *>> Parts;
  Parts.insert(&Root);
  // NOLINTNEXTLINE(modernize-loop-convert): Parts grows.
  for (size_t Next = 0; Next < Parts.size(); ++Next)
    if (const auto *Body = dyn_cast<Function>(Parts[Next]))
      for (const Instruction &I : instructions(*Body))
        for (const Use &Operand : I.operands())
          if (const auto *Global = dyn_cast<GlobalValue>(Operand);
              Global && Global->hasLocalLinkage() &&
              firstCounted(Global->getName()))
            Parts.insert(Global);
  return Parts.takeVector();
}

CounterLabels labelCounters(ArrayRef<FoundTest> Tests) {
  using enum RegistrationKind;
  CounterLabels Labels;
  for (const FoundTest &Test : Tests) {
    if (!is_contained({CatchCase, CatchTemplate, DoctestCase}, Test.Kind))
      continue;
    std::string Label =
        utohexstr(hashOf(Test.Name) & 0xffffff, /*LowerCase=*/true);
    for (const GlobalValue *Part : countedParts(*Test.Root))
      for (auto Found = firstCounted(Part->getName()); Found;
           Found = firstCounted(Found->After))
        // A suite's namespace belongs to none of its tests.
        if (!Found->Identifier.contains("ANON_SUITE_"))
          Labels.try_emplace(Found->Identifier, Label);
  }
  return Labels;
}

std::string withoutCounters(StringRef Mangled, const CounterLabels &Labels) {
  std::string Result;
  while (std::optional<Counted> Found = firstCounted(Mangled)) {
    std::string Identifier =
        withoutNumberOf(Found->Identifier) + Labels.lookup(Found->Identifier);
    Result += Found->Before.str() + utostr(Identifier.size()) + Identifier;
    Mangled = Found->After;
  }
  return Result + Mangled.str();
}

} // namespace tia
