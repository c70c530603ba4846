#include "selector/report/JUnit.h"
#include "selector/frameworks/Xml.h"
#include "selector/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

static std::string xmlText(StringRef Text) {
  std::string Escaped;
  llvm::raw_string_ostream Out(Escaped);
  llvm::printHTMLEscaped(xmlCharacters(Text), Out);
  return Escaped;
}

namespace {

struct JUnitSuite {
  std::string Cases;
  size_t Counts[4] = {};
  double Seconds = 0;

  void add(const std::string &Class, StringRef Name, const CaseResult &Result) {
    double Own = static_cast<double>(Result.Microseconds) / 1e6;
    Seconds += Own;
    // What its runner accepts must not make the report red.
    Verdict Outcome = Result.Outcome == Verdict::NotRun && !Result.isBad()
                          ? Verdict::Skipped
                          : Result.Outcome;
    ++Counts[static_cast<int>(Outcome)];
    Cases += llvm::formatv(
        R"(    <testcase classname="{0}" name="{1}" time="{2:f6}">)", Class,
        xmlText(Name), Own);
    // The element is that of Maven's Surefire, which CI systems know.
    if (Result.IsFlaky)
      Cases += llvm::formatv(
          R"(<properties><property name="flaky" value="true"/></properties>)"
          R"(<flakyFailure message="it both failed and passed">{0}</flakyFailure>)",
          xmlText(Result.Output));
    if (Outcome == Verdict::Skipped)
      Cases += "<skipped/>";
    else if (Result.isBad())
      Cases +=
          llvm::formatv(R"(<{0} message="{1}">{2}</{0}>)",
                        Result.Outcome == Verdict::Failed ? "failure" : "error",
                        xmlText(Result.Cause.empty() ? "failed" : Result.Cause),
                        xmlText(Result.Output));
    Cases += "</testcase>\n";
  }

  size_t count(Verdict Outcome) const {
    return Counts[static_cast<int>(Outcome)];
  }
};

} // namespace

std::string reportJUnit(const Selection &Chosen, const RunReport &Report,
                        const Workspace &Paths) {
  std::map<std::string, JUnitSuite> Suites;
  for (auto [Test, Result] : llvm::zip(Chosen.Tests, Report.Results))
    if (std::string Class = xmlText(binaryLabel(Paths, Test)); Result)
      Suites[Class].add(Class, label(Paths, Test), *Result);

  std::string Text =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const auto &[Name, Suite] : Suites) {
    using enum Verdict;
    Text += llvm::formatv(
        R"(  <testsuite name="{0}" tests="{1}" failures="{2}" errors="{3}" )"
        "skipped=\"{4}\" time=\"{5:f6}\">\n{6}  </testsuite>\n",
        Name,
        Suite.count(Passed) + Suite.count(Failed) + Suite.count(NotRun) +
            Suite.count(Skipped),
        Suite.count(Failed), Suite.count(NotRun), Suite.count(Skipped),
        Suite.Seconds, Suite.Cases);
  }
  return Text + "</testsuites>\n";
}

} // namespace tia
