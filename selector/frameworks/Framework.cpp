#include "selector/frameworks/Framework.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

void CaseReport::add(const std::string &Name, const ReportedCase &Result) {
  ReportedCase &Known = Cases[Name];
  if (Known.Outcome == Verdict::NotRun || Known.Outcome == Verdict::Skipped ||
      Result.Outcome == Verdict::Failed)
    Known.Outcome = Result.Outcome;
  Known.Microseconds += Result.Microseconds;
  Known.Failures += Result.Failures;
}

std::vector<Strings> inBatches(const Strings &Names) {
  // Linux allows 128 KiB, and escapes can double a name.
  constexpr size_t Most = 60000;
  std::vector<Strings> Batches;
  size_t Size = 0;
  for (const std::string &Name : Names) {
    if (Batches.empty() || Size + Name.size() >= Most) {
      Batches.emplace_back();
      Size = 0;
    }
    Batches.back().push_back(Name);
    Size += Name.size() + 1;
  }
  return Batches;
}

ArrayRef<const Framework *> allFrameworks() {
  static const Framework *const All[] = {
      &googleTest(), &catch2Version2(), &catch2Version3(), &doctest(),
      &boostTest(),  &cppUTest(),       &qtTest(),         &checkFramework(),
      &criterion(),  &cmocka(),         &unity()};
  return All;
}

const Framework *frameworkNamed(StringRef Name) {
  for (const Framework *Known : allFrameworks())
    if (Known->name() == Name)
      return Known;
  return nullptr;
}

std::shared_ptr<const Framework> frameworkOf(const Program &Subject,
                                             const Settings &Config) {
  if (Subject.Cases)
    return Subject.Cases;
  if (const Framework *Known = frameworkNamed(Subject.Framework)) {
    auto Adapted = Known->adaptedTo(Subject);
    // Nobody owns a static one.
    return Adapted ? Adapted : std::shared_ptr<const Framework>(Adapted, Known);
  }
  for (const DeclaredRunner &Declared : Config.Runners)
    if (auto Own = homeMadeRunner(Declared); Own->name() == Subject.Framework)
      return Own;
  return nullptr;
}

void assignFramework(Program &Subject, const Settings &Config,
                     const Layout &Places) {
  if (Subject.Binaries.front()->Kind != BinaryKind::Executable)
    return;
  for (const DeclaredRunner &Declared : Config.Runners)
    for (const Glob &Files : Declared.Programs)
      if (Places.matches(Files, Subject.Path)) {
        Subject.Cases = homeMadeRunner(Declared);
        Subject.Framework = Subject.Cases->name();
        return;
      }
  for (const Framework *Known : allFrameworks())
    if (Known->isUsedBy(Subject)) {
      Subject.Framework = Known->name();
      Subject.Cases = frameworkOf(Subject, Config);
      return;
    }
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
  auto Matches = [&](StringRef Symbol) { return Symbol.starts_with(Name); };
  for (const auto &B : Subject.Binaries) {
    bool IsOpaque = B == Subject.Binaries.front() && B->Units.empty();
    for (const ForeignObject &Object : B->Foreign)
      if (llvm::any_of(Object.Imports, Matches) ||
          (IsOpaque && llvm::any_of(Object.Defines, Matches)))
        return true;
    for (const auto &Unit : B->Units)
      if (Unit->Symbols.summary().has(Trait::InFramework))
        for (const Symbol &S : Unit->Symbols)
          for (SymbolIndex Edge : S.Edges)
            if (Matches(Unit->Symbols[Edge].Name))
              return true;
  }
  return false;
}

} // namespace tia
