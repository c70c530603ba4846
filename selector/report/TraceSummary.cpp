#include "selector/report/TraceSummary.h"
#include "llvm/Support/FormatVariadic.h"

namespace tia {

std::string reportTrace(const TraceReport &Report, const Project &Opened,
                        Format Form) {
  llvm::json::Array Tests;
  Tests.reserve(Report.Chosen.countSelected());
  std::string Text;
  size_t Fresh = 0;
  for (auto [Position, Test, Result] :
       llvm::enumerate(Report.Chosen.Tests, Report.Run.Results)) {
    Fresh += !Result;
    if (!Result)
      continue;
    auto Gap = Report.Untraceable.find(Position);
    bool HasGap = Gap != Report.Untraceable.end();
    StringRef Word = Result->isBad()                       ? "failed"
                     : Result->Outcome == Verdict::Skipped ? "skipped"
                     : HasGap                              ? "untraceable"
                                                           : "recorded";
    std::string Cause = HasGap ? asClause(Gap->second) : Result->Cause;
    llvm::json::Object Item = jsonTest(Opened.Paths, Test);
    Item["result"] = Word;
    Item["cause"] = jsonText(Cause);
    Item["seconds"] = static_cast<double>(Result->Microseconds) / 1e6;
    Tests.push_back(std::move(Item));
    if (Result->isBad() || HasGap)
      Text += printable(label(Opened.Paths, Test) + " is not recorded: " +
                        (HasGap ? Cause : "it failed") + ".") +
              "\n";
  }
  size_t Skipped = Report.Run.count(Verdict::Skipped);
  size_t Failed =
      Report.Run.count(Verdict::Failed) + Report.Run.count(Verdict::NotRun);
  if (Form == Format::Json)
    return jsonDocument(
        llvm::json::Object{{"map", jsonText(Opened.TraceMapPath)},
                           {"total", Report.Chosen.Tests.size()},
                           {"fresh", Fresh},
                           {"recorded", Report.Recorded},
                           {"failed", Failed},
                           {"skipped", Skipped},
                           {"untraceable", Report.Untraceable.size()},
                           {"seconds", Report.Run.Seconds},
                           {"tests", std::move(Tests)}});
  Text += llvm::formatv("Recorded {0} of {1} in {2}, in {3}", Report.Recorded,
                        counted(Report.Chosen.Tests.size(), "test"),
                        printable(Opened.TraceMapPath),
                        durationText(Report.Run.Seconds));
  for (auto [Count, Words] :
       {std::pair(Fresh, "fresh already"), std::pair(Failed, "failed"),
        std::pair(Skipped, "skipped"),
        std::pair(Report.Untraceable.size(), "untraceable")})
    if (Count)
      Text += llvm::formatv("; {0} {1}", Count, Words);
  return Text + ".\n";
}

} // namespace tia
