#include "selector/report/RunSummary.h"
#include "selector/report/UntestedReport.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

namespace json = llvm::json;
using llvm::formatv;

static std::string failureLine(const Workspace &Paths, const Decision &Test,
                               const CaseResult &Result) {
  if (Result.IsFlaky)
    return "FLAKY   " + printable(label(Paths, Test)) +
           ": it both failed and passed\n";
  return (Result.Outcome == Verdict::Failed ? "FAILED  " : "NOT RUN ") +
         printable(label(Paths, Test) +
                   (Result.Cause.empty() ? "" : ": " + Result.Cause)) +
         "\n";
}

void ProgressPrinter::onFailure(const Decision &Test,
                                const CaseResult &Result) {
  if (std::exchange(LastCause, Result.Cause) == Result.Cause &&
      Result.Output.empty())
    return;
  Progress.clear();
  std::string Text = failureLine(Paths, Test, Result);
  if (!Result.Output.empty())
    for (StringRef Line : llvm::split(StringRef(Result.Output).rtrim(), '\n'))
      Text += printable(("  | " + Line.rtrim('\r')).str()) + "\n";
  Out << Text;
}

static StringRef nameOf(Verdict Outcome) {
  constexpr StringRef Names[] = {"not run", "passed", "skipped", "failed"};
  return Names[static_cast<int>(Outcome)];
}

static void writeResult(json::OStream &Out, const Workspace &Paths,
                        const Decision &Test, const CaseResult &Result) {
  Out.object([&] {
    writeTest(Out, Paths, Test);
    if (!Result.Cause.empty())
      Out.attribute("cause", jsonText(Result.Cause));
    if (Result.IsFlaky)
      Out.attribute("flaky", true);
    if (Result.staysSelected())
      Out.attribute("pending", true);
    Out.attribute("result", nameOf(Result.Outcome));
    writeSeconds(Out, Result.Microseconds);
    Out.attribute("selected", Test.IsSelected);
  });
}

Strings runNotes(const Selection &Chosen, const RunReport &Report,
                 const Workspace &Paths) {
  // By cause, how many tests it concerns, and the first of them.
  std::map<std::string, std::pair<size_t, const Decision *>> Causes;
  for (auto [Test, Result] : llvm::zip(Chosen.Tests, Report.Results))
    if (Result && !Result->isBad() && Result->Doubted != Doubt::None)
      ++Causes
            .try_emplace(Result->Doubted == Doubt::BehindFailure
                             ? "another test's failure may hide a leak, or a "
                               "failure at the end of their process"
                             : Result->Cause,
                         0, &Test)
            .first->second.first;
  Strings Notes;
  for (const auto &[Cause, Tests] : Causes)
    Notes.push_back(counted(Tests.first, "test") + " will run again, such as " +
                    label(Paths, *Tests.second) + ": " + Cause + ".");
  Causes.clear();
  for (auto [Test, Result] : llvm::zip(Chosen.Tests, Report.Results))
    if (Result && !Result->staysSelected() && !Result->whyUnwatched().empty())
      ++Causes.try_emplace(Result->whyUnwatched().str(), 0, &Test)
            .first->second.first;
  for (const auto &[Cause, Tests] : Causes)
    Notes.push_back("The static rules decide about " +
                    counted(Tests.first, "test") +
                    " that tia cannot watch, such as " +
                    label(Paths, *Tests.second) + ": " + Cause + ".");
  if (interruption())
    Notes.emplace_back("Interrupted. The entries that had passed stay passed.");
  return Notes;
}

static size_t countFlaky(const RunReport &Report) {
  return llvm::count_if(Report.Results, [](const auto &Result) {
    return Result && Result->IsFlaky;
  });
}

static std::string withResults(json::Object Top, const Selection &Chosen,
                               const RunReport &Report,
                               const Workspace &Paths) {
  Strings Notes = notesOf(Chosen, Paths);
  llvm::append_range(Notes, runNotes(Chosen, Report, Paths));
  Top["notes"] = jsonTexts(Notes);
  Top["flaky"] = countFlaky(Report);
  return jsonDocument(std::move(Top), "tests", [&](json::OStream &Out) {
    for (auto [Test, Result] : llvm::zip(Chosen.Tests, Report.Results))
      if (Result)
        writeResult(Out, Paths, Test, *Result);
  });
}

static std::string tally(const RunReport &Report) {
  std::string Text = formatv("{0} passed", Report.count(Verdict::Passed));
  for (auto [Outcome, Words] : {std::pair(Verdict::Failed, "failed"),
                                std::pair(Verdict::NotRun, "did not run"),
                                std::pair(Verdict::Skipped, "opted out")})
    if (size_t Count = Report.count(Outcome))
      Text += formatv(", {0} {1}", Count, Words);
  if (size_t Count = countFlaky(Report))
    Text += formatv("; {0} flaky", Count);
  return Text;
}

uint64_t lastKnownMicroseconds(const Decision &Test, const History &Past) {
  if (Test.Spared)
    return std::max<uint64_t>(Test.Spared->Microseconds, 1);
  auto Known = Past.find(Test.id());
  return Known == Past.end() ? 0 : Known->second.Microseconds;
}

std::string reportRun(const Selection &Chosen, const RunReport &Report,
                      const History &Past, const Workspace &Paths,
                      Format Form) {
  size_t Skipped = 0, Spared = 0, Timed = 0;
  double Saved = 0;
  for (auto [Test, Result] : llvm::zip(Chosen.Tests, Report.Results)) {
    if (Result)
      continue;
    ++Skipped;
    Spared += Test.Spared && Test.Spared->WasSelected;
    // What another shard runs is no saving.
    uint64_t Microseconds =
        Test.Why.selects() ? 0 : lastKnownMicroseconds(Test, Past);
    Timed += Microseconds > 0;
    Saved += static_cast<double>(Microseconds) / 1e6;
  }
  if (Form == Format::Json)
    return withResults(
        json::Object{{"success", Report.succeeded()},
                     {"run_all", Chosen.RunAll},
                     {"reason", jsonText(summaryOf(Chosen, Paths))},
                     {"total", Chosen.Tests.size()},
                     {"skipped", Skipped},
                     {"cached", Spared},
                     {"untested", jsonUntested(Chosen.Untested, Paths)},
                     {"seconds", Report.Seconds},
                     {"seconds_saved", Saved}},
        Chosen, Report, Paths);
  std::string Text;
  for (auto [Test, Result] : llvm::zip(Chosen.Tests, Report.Results))
    if (Result && (Result->IsFlaky || Result->isBad()) &&
        !(interruption() && Result->Outcome == Verdict::NotRun))
      Text += failureLine(Paths, Test, *Result);
  Text += untestedInBrief(Chosen.Untested, Paths);
  constexpr double Millisecond = 0.001;
  std::string Saving = Skipped == 0       ? ""
                       : Timed == Skipped ? ", saving " + durationText(Saved)
                       : Saved < Millisecond
                           ? ", time saved unknown"
                           : ", saving at least " + durationText(Saved);
  if (Spared)
    Saving = formatv(" ({0} unaffected, {1} already passed){2}",
                     Skipped - Spared, Spared, Saving);
  return Text + formatv("Ran {0} in {1} ({2}); skipped {3}{4}.\n",
                        counted(Chosen.Tests.size() - Skipped -
                                    Report.count(Verdict::NotRun),
                                "test"),
                        durationText(Report.Seconds), tally(Report), Skipped,
                        Saving)
                    .str();
}

std::string reportAudit(const Selection &Chosen, const RunReport &Report,
                        const Workspace &Paths, Format Form) {
  std::string Failures, Misses;
  json::Array Missed;
  double Total = 0, Saved = 0;
  llvm::DenseSet<const Program *> Started;
  for (const Decision &Test : Chosen.Tests)
    if (Test.IsSelected)
      Started.insert(Test.Owner);
  for (auto [Test, Result] : llvm::zip(Chosen.Tests, Report.Results)) {
    if (!Result)
      continue;
    double Seconds = static_cast<double>(Result->Microseconds) / 1e6;
    Total += Seconds;
    Saved += Test.IsSelected ? 0 : Seconds;
    // A test that never got its turn says nothing about the selection, and nor
    // does one that a selected test may have dragged down.
    if (Result->Outcome == Verdict::Failed && !Test.IsSelected &&
        !Result->IsFlaky &&
        !(Result->SharesFailure && Started.contains(Test.Owner))) {
      Missed.push_back(jsonTest(Paths, Test));
      Misses +=
          "MISSED  " +
          printable(label(Paths, Test) + " failed, and would be skipped: " +
                    describe(Test.Why, Paths)) +
          "\n";
    } else if (Result->isBad() || Result->IsFlaky) {
      Failures += failureLine(Paths, Test, *Result);
    }
  }
  if (Form == Format::Json)
    return withResults(
        json::Object{{"success", Report.succeeded()},
                     {"run_all", Chosen.RunAll},
                     {"reason", jsonText(summaryOf(Chosen, Paths))},
                     {"total", Chosen.Tests.size()},
                     {"selected", Chosen.countSelected()},
                     {"missed", std::move(Missed)},
                     {"seconds", Total},
                     {"seconds_saved", Saved}},
        Chosen, Report, Paths);
  return Failures + Misses +
         formatv("Ran all {0} ({1}). Selecting {2} would have missed {3}, and "
                 "saved {4} of {5}.\n",
                 counted(Chosen.Tests.size(), "test"), tally(Report),
                 Chosen.countSelected(), counted(Missed.size(), "failure"),
                 durationText(Saved), durationText(Total))
             .str();
}

} // namespace tia
