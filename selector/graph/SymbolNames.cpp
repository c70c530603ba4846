#include "selector/graph/SymbolNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include <cstdlib>

namespace tia {

static std::string without(std::string Text, StringRef Start, StringRef End) {
  for (size_t At = 0; (At = Text.find(Start, At)) != std::string::npos;) {
    size_t Stop = Text.find(End, At);
    Text.erase(At, Stop == std::string::npos ? Stop : Stop + End.size() - At);
  }
  return Text;
}

static std::string withoutBrackets(StringRef Name) {
  std::string Plain;
  int Depth = 0;
  for (size_t I = 0; I < Name.size(); ++I) {
    char C = Name[I];
    if (Depth == 0 && Name.substr(I).starts_with("operator"))
      return Plain + Name.substr(I).str();
    if (C == '<' || C == '(')
      ++Depth;
    else if (C == '>' || C == ')')
      --Depth;
    else if (Depth == 0)
      Plain += C;
  }
  return Plain;
}

std::string qualifiedName(StringRef Recorded) {
  std::string Mangled = Recorded.split('#').first.str();
  // An initialiser is named after its variable, and is not that variable.
  std::string Name =
      Recorded.starts_with("__cxx_global_") ? Mangled : readableName(Mangled);
  llvm::ItaniumPartialDemangler Parts;
  if (!Name.empty() && !Mangled.starts_with(Name) &&
      !Parts.partialDemangle(Mangled.c_str()) && Parts.isFunction()) {
    size_t Size = 0;
    char *Text = Parts.getFunctionName(nullptr, &Size);
    Name = without(Text, "[abi:", "]");
    std::free(Text);
  }
  return withoutBrackets(without(Name, "(anonymous namespace)", "::"));
}

/// Demangling every symbol is slow. Most fail this test of the mangled name.
static bool mightMatch(StringRef Written, StringRef Recorded) {
  StringRef Scoped =
      Written.take_until([](char C) { return C == '(' || C == '<'; });
  StringRef Last = Scoped.substr(Scoped.find_last_of(":*?~ ") + 1);
  return Written.contains("operator") ||
         Written.find_first_of("[{") != StringRef::npos ||
         Recorded.contains(Last);
}

bool namesSymbol(const Glob &Pattern, StringRef Recorded) {
  return mightMatch(Pattern.text(), Recorded) &&
         (Pattern.matches(Recorded) ||
          Pattern.matches(qualifiedName(Recorded)) ||
          Pattern.matches(readableName(Recorded)));
}

bool refersToSymbol(StringRef Written, StringRef Recorded) {
  Written = Written.trim("&\" ");
  Written.consume_front("::");
  if (!mightMatch(Written, Recorded))
    return false;
  std::string Name = "::" + qualifiedName(Recorded);
  return Written == Recorded || Name.ends_with("::" + withoutBrackets(Written));
}

} // namespace tia
