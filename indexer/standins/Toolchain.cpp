#include "indexer/standins/Toolchain.h"
#include "indexer/build/Process.h"

namespace tia {

const Toolchain &Toolchains::of(const CompileStep &Step) {
  const std::string &Driver = Step.Words.front();
  bool IsC = Step.Source.ends_with(".c") && !StringRef(Driver).contains("++");
  Strings Probe = {Driver, "-dM", "-E", IsC ? "-xc" : "-xc++", "/dev/null"};
  auto [Entry, IsNew] = Known.try_emplace(Probe);
  Toolchain &Found = Entry->second;
  if (!IsNew)
    return Found;

  std::string Macros = outputOf({Probe, Step.Directory}).value_or("");
  auto Value = [&](const std::string &Name) {
    return StringRef(Macros)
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
