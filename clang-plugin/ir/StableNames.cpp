#include "clang-plugin/ir/StableNames.h"
#include "clang-plugin/ir/StartUp.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tia {
namespace {

/// One `3$_0` in a mangled name: the first unnamed type of the unit, or of the
/// function whose name ends just before it.
struct UnnamedType {
  StringRef Before;
  StringRef Spelling;
  StringRef After;

  bool isLocalToFunction() const {
    return Before.ends_with("E") || Before.ends_with("EN") ||
           Before.ends_with("ENK");
  }
};

std::optional<UnnamedType> firstUnnamedType(StringRef Name) {
  for (size_t At = Name.find("$_", 1); At != StringRef::npos;
       At = Name.find("$_", At + 1)) {
    size_t Length = isDigit(Name[At - 1]) ? Name[At - 1] - '0' : 0;
    if (Length > 2 && all_of(Name.substr(At + 2, Length - 2), isDigit))
      return UnnamedType{Name.take_front(At - 1),
                         Name.substr(At - 1, Length + 1),
                         Name.substr(At + Length)};
  }
  return std::nullopt;
}

std::string respell(StringRef Name,
                    function_ref<std::string(const UnnamedType &)> Spell) {
  std::string Result;
  while (std::optional<UnnamedType> Type = firstUnnamedType(Name)) {
    Result += Type->Before;
    Result += Spell(*Type);
    Name = Type->After;
  }
  return Result + Name.str();
}

/// `counter.3` gives `counter`.
StringRef withoutNumber(StringRef Name) {
  auto [Stem, Suffix] = Name.rsplit('.');
  return !Suffix.empty() && all_of(Suffix, isDigit) ? Stem : Name;
}

bool isSymbol(const GlobalValue &Global) {
  return !isHashedByContent(Global) && !Global.getName().starts_with("llvm.");
}

/// By the compiler's spelling, a name for each closure type outside a function,
/// made from its call operator's hash.
StringMap<std::string> labelClosures(const Module &Unit, ShapeHasher &Shapes,
                                     const Unwinding &Calls,
                                     const SourceFacts &Facts) {
  StringMap<std::string> Labels;
  NameTable Numberless;
  for (const Function &F : Unit) {
    std::optional<UnnamedType> Type =
        F.hasLocalLinkage() ? firstUnnamedType(F.getName()) : std::nullopt;
    if (!Type || Type->isLocalToFunction() || !Type->After.starts_with("cl") ||
        Labels.contains(Type->Spelling))
      continue;
    if (Numberless.empty())
      for (const GlobalValue &Global : Unit.global_values())
        Numberless[&Global] = withoutCounters(factKey(Global.getName()));
    PartialHash Out;
    ConstantHasher Constants(Shapes, Numberless, Facts);
    hashFunction(Out, F, Constants, Calls, Facts);
    Labels[Type->Spelling] = "8$_" + utohexstr(Out.Body.finish() & 0xffffff,
                                               /*LowerCase=*/true, /*Width=*/6);
  }
  return Labels;
}

} // namespace

std::string factKey(StringRef Mangled) {
  return respell(Mangled.ltrim('\1').split('.').first,
                 [](const UnnamedType &) { return "2$_"; });
}

NameTable stableNames(const Module &Unit, ShapeHasher &Shapes,
                      const Unwinding &Calls, const SourceFacts &Facts,
                      const CounterLabels &Counters) {
  StringMap<std::string> Labels = labelClosures(Unit, Shapes, Calls, Facts);
  auto LocalName = [&](const GlobalValue &Global) {
    return respell(withoutCounters(withoutNumber(Global.getName()), Counters),
                   [&](const UnnamedType &T) {
                     if (T.isLocalToFunction())
                       return T.Spelling.str();
                     auto Label = Labels.find(T.Spelling);
                     return Label == Labels.end() ? "2$_" : Label->second;
                   });
  };

  NameTable Names;
  StringMap<unsigned> Uses;
  for (const GlobalValue &Global : Unit.global_values()) {
    if (!isSymbol(Global))
      continue;
    if (!Global.hasLocalLinkage()) {
      // A name from an asm label starts with this byte.
      Names[&Global] = Global.getName().ltrim('\1');
      continue;
    }
    std::string Name = LocalName(Global);
    if (const GlobalVariable *Variable = initializedVariable(Global))
      Name += ":" + LocalName(*Variable);
    if (unsigned Earlier = Uses[Name]++)
      Name += "#" + utostr(Earlier + 1);
    Names[&Global] = std::move(Name);
  }
  return Names;
}

} // namespace tia
