#include "selector/frameworks/Framework.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <cstdlib>

namespace tia {

double listingTimeout() {
  double Seconds = 0;
  const char *Chosen = std::getenv("TIA_LIST_TIMEOUT");
  return Chosen && llvm::to_float(Chosen, Seconds) && Seconds > 0 ? Seconds
                                                                  : 60;
}

ArrayRef<const Framework *> allFrameworks() {
  static const Framework *const All[] = {&googleTest()};
  return All;
}

const Framework *frameworkNamed(StringRef Name) {
  for (const Framework *Known : allFrameworks())
    if (Known->name() == Name)
      return Known;
  return nullptr;
}

bool registers(const Program &Subject, RegistrationKind First,
               RegistrationKind Last) {
  for (const auto &B : Subject.Binaries)
    for (const auto &Unit : B->Units)
      for (const Registration &R : Unit->Registrations)
        if (First <= R.Kind && R.Kind <= Last)
          return true;
  return false;
}

bool mentions(const Program &Subject, StringRef Name) {
  for (const auto &B : Subject.Binaries) {
    bool IsOpaque = B == Subject.Binaries.front() && B->Units.empty();
    for (const ForeignObject &Object : B->Foreign)
      if (llvm::is_contained(Object.Imports, Name) ||
          (IsOpaque && llvm::is_contained(Object.Defines, Name)))
        return true;
    for (const auto &Unit : B->Units)
      for (const Symbol &S : Unit->Symbols)
        for (SymbolIndex Edge : S.Edges)
          if (Unit->Symbols[Edge].Name == Name)
            return true;
  }
  return false;
}

} // namespace tia
