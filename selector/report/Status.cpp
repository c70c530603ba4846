#include "selector/report/Status.h"
#include "selector/report/Advice.h"
#include "selector/run/Tracer.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

namespace tia {

static void examinePrograms(const Session &Active, Status &Found) {
  const Workspace &Paths = Active.Opened.Paths;
  std::set<std::string> Problems;
  for (const Program &P : Active.Current.Programs) {
    if (!P.IsUnderTest)
      continue;
    size_t Units = 0;
    for (const auto &B : P.Binaries) {
      Units += B->Units.size();
      if (P.Problem.empty())
        for (std::string &Problem : problemsOf(*B, Active.Opened))
          Problems.insert(std::move(Problem));
    }
    for (const std::string &Text : {P.Problem, whyUnfiltered(P, Paths)})
      if (!Text.empty())
        Problems.insert(Text);
    if (P.isScript())
      for (const TestCase &Test : P.Tests)
        Found.Facts.emplace_back("script", label(Paths, {&P, &Test}));
    else
      Found.Facts.emplace_back(
          "program", Paths.display(P.Path) + ": " +
                         counted(P.Tests.size(), "test") +
                         (P.Framework.empty() ? "" : " (" + P.Framework + ")") +
                         ", " + counted(Units, "unit"));
  }
  llvm::append_range(Found.Problems, Problems);
}

static void examineTraces(const Session &Active, Status &Found) {
  if (Active.Traces.Tests.empty())
    return;
  TraceCounts &Counts =
      Found.Traces.emplace(TraceCounts{countFreshTraces(Active)});
  for (const Program &P : Active.Current.Programs)
    for (const TestCase &Test : P.Tests)
      ++(Active.Traces.find(P, Test) ? Counts.Stale : Counts.Missing);
  Counts.Stale -= Counts.Fresh;
  size_t Total = Counts.Fresh + Counts.Stale + Counts.Missing;
  Found.Facts.emplace_back(
      "traces",
      llvm::formatv(
          "{0}: {1} of {2} fresh ({3}%), {4} stale, {5} without an entry",
          Active.Opened.TraceMapPath, Counts.Fresh, counted(Total, "test"),
          100 * Counts.Fresh / Total, Counts.Stale, Counts.Missing));
  if (Counts.Stale)
    Found.Problems.push_back("The static graph decides about " +
                             counted(Counts.Stale, "test") +
                             " with a stale trace. Run `tia trace`.");
}

static void examineStore(const Session &Active, Status &Found) {
  const Remote &Shared = Active.Opened.Shared;
  if (!Shared.isSet())
    return;
  Selection All = listTestsOf(Active.Current);
  size_t Passed = llvm::count_if(lookUpIn(Active, All), [](const Lookup &Own) {
    return Own.SharedCount > 0;
  });
  Found.Facts.emplace_back(
      "store", llvm::formatv("{0}{1}: passes for {2} of {3}", Shared.display(),
                             Shared.IsReadOnly ? " (read-only)" : "", Passed,
                             counted(All.Tests.size(), "test")));
  if (std::optional<Note> Problem = storeNote(Active))
    llvm::append_range(Found.Problems, describe(*Problem, Active.Opened.Paths));
}

Status examine(Project &Opened, const BaselineChoice &Choice) {
  Status Found;
  const Workspace &Paths = Opened.Paths;
  Expected<Session> Active = readProject(Opened);
  if (!Active) {
    Found.IsUsable = false;
    Found.Problems.push_back(toString(Active.takeError()));
  }
  std::string Tool = Opened.Rules->Tool;
  Found.Facts.emplace_back("root", Paths.Root);
  Found.Facts.emplace_back("build",
                           Paths.display(Paths.portable(Paths.BuildDirectory)) +
                               (Tool.empty() ? "" : " (" + Tool + ")"));
  Found.Facts.emplace_back("settings", statusOf(Paths.absolute(SettingsFile))
                                           ? Paths.display(SettingsFile)
                                           : "none");
  std::optional<size_t> Records = Opened.Memos.countRecords();
  Found.Facts.emplace_back(
      "index", Paths.display(Paths.portable(Opened.Memos.Path)) + ": " +
                   (Records ? counted(*Records, "record") : "unusable"));

  Expected<Baseline> Chosen =
      Found.IsUsable ? loadBaseline(Opened, Active->Current, Choice)
                     : lastRunBaseline(Paths.BuildDirectory);
  Found.IsUsable &= bool(Chosen);
  Baseline Base = Chosen ? std::move(*Chosen)
                         : Baseline{.Problem = toString(Chosen.takeError())};
  size_t Pending = llvm::count_if(
      Base.Results, [](const auto &Past) { return Past.second.IsPending; });
  Found.Facts.emplace_back(
      "baseline", !Base.Problem.empty() ? "none"
                  : Pending ? Base.Name + ", with " + counted(Pending, "test") +
                                  " yet to pass"
                            : Base.Name);
  if (!Base.Problem.empty() && !(Base.IsAbsent && Opened.Shared.isSet()))
    Found.Problems.push_back(Base.Problem);
  for (const auto &[Test, Past] : Base.Results)
    if (Past.IsFlaky)
      Found.Problems.push_back(
          (Test.Name.empty() ? Paths.display(Test.Program) : Test.Name) +
          " is flaky: in its last run it both failed and passed. It stays "
          "selected until it passes at the first try.");
  if (Found.IsUsable) {
    examineStore(*Active, Found);
    examineTraces(*Active, Found);
    examinePrograms(*Active, Found);
    for (std::string &Warning : describe(warningsOf(*Active), Paths))
      if (!llvm::is_contained(Found.Problems, Warning))
        Found.Problems.push_back(std::move(Warning));
    Found.Facts.emplace_back("advice", bestAdvice(*Active, Base.Results));
  }
  return Found;
}

std::string reportStatus(const Status &Found, Format Form) {
  if (Form == Format::Json) {
    llvm::json::Array Facts;
    for (const auto &[Label, Value] : Found.Facts)
      Facts.push_back(
          llvm::json::Object{{"label", Label}, {"text", jsonText(Value)}});
    llvm::json::Value Traces = nullptr;
    if (Found.Traces)
      Traces = llvm::json::Object{{"fresh", Found.Traces->Fresh},
                                  {"stale", Found.Traces->Stale},
                                  {"missing", Found.Traces->Missing}};
    return jsonDocument(
        llvm::json::Object{{"usable", Found.IsUsable},
                           {"traces", std::move(Traces)},
                           {"facts", std::move(Facts)},
                           {"problems", jsonTexts(Found.Problems)}});
  }
  std::string Text;
  for (const auto &[Label, Value] : Found.Facts)
    Text += llvm::formatv("{0,-9} {1}\n", Label, printable(Value));
  for (const std::string &Problem : Found.Problems)
    Text += llvm::formatv("{0,-9} {1}\n", "problem", printable(Problem));
  return Found.Problems.empty() ? Text + "No problems.\n" : Text;
}

} // namespace tia
