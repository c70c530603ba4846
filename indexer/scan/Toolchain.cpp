#include "indexer/scan/Toolchain.h"
#include "support/Process.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

static bool isC(const CompileStep &Step) {
  return Step.Source.ends_with(".c") &&
         !StringRef(Step.Words.front()).contains("++");
}

static Strings macroQuery(const std::string &Driver, const CompileStep &Step) {
  return {Driver, "-dM", "-E", isC(Step) ? "-xc" : "-xc++", "/dev/null"};
}

const Toolchain &Toolchains::of(const CompileStep &Step) {
  const std::string &Driver = Step.Words.front();
  bool IsC = isC(Step);
  Strings Probe = macroQuery(Driver, Step);
  auto [Entry, IsNew] = Known.try_emplace(Probe);
  Toolchain &Found = Entry->second;
  if (!IsNew)
    return Found;

  Found.Macros = outputOf({Probe, Step.Directory}).value_or("");
  auto Value = [&](const std::string &Name) {
    return StringRef(Found.Macros)
        .split("#define " + Name + " ")
        .second.split('\n')
        .first.trim('"');
  };
  Found.ClangMajor = Value("__clang_major__");
  StringRef Version = Value("__VERSION__");
  Found.Name = Version.empty()            ? Driver
               : Found.ClangMajor.empty() ? "GCC " + Version.str()
                                          : Version.str();
  // 201703L means 17.
  StringRef Year = Value(IsC ? "__STDC_VERSION__" : "__cplusplus").substr(2, 2);
  if (!Year.empty())
    Found.Standard =
        (IsC ? "-std=gnu" : "-std=gnu++") + (Year == "97" ? "98" : Year.str());
  return Found;
}

const Strings &Toolchains::macrosUnlikeClangs(const CompileStep &Step) {
  const Toolchain &Real = of(Step);
  auto [Entry, IsNew] = Differences.try_emplace(&Real);
  if (!IsNew)
    return Entry->second;
  Strings Probe = macroQuery(TIA_CLANG, Step);
  if (!Real.Standard.empty())
    Probe.push_back(Real.Standard);
  std::string Both = Real.Macros + outputOf({Probe}).value_or("");
  std::map<StringRef, unsigned> Counts;
  for (StringRef Line : llvm::split(Both, '\n'))
    if (Line.consume_front("#define "))
      ++Counts[Line.rtrim()];
  // findConditionals tells `defined(__GNUC__)` from a use of its value.
  for (auto [Definition, Count] : Counts)
    if (Count == 1 && !Definition.starts_with("__GNU"))
      Entry->second.push_back(
          Definition.take_front(Definition.find_first_of(" (")).str());
  return Entry->second;
}

ExtractionJob Toolchains::jobFor(const CompileStep &Step,
                                 const ExtractionOptions &Options) {
  const Toolchain &Real = of(Step);
  ExtractionJob Job{Step};
  if (hasHelperFor(Real.ClangMajor, Options))
    Job.Major = Real.ClangMajor;
  // The command's own choice comes later, and wins.
  if (!Real.Standard.empty())
    Job.Step.Words.insert(Job.Step.Words.begin() + 1, Real.Standard);
  return Job;
}

} // namespace tia
