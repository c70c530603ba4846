#include "selector/report/Formats.h"
#include "selector/report/Text.h"
#include "selector/run/BuildIdentity.h"

namespace tia {

static void writeSelected(llvm::json::OStream &Out, const Printable &Subject,
                          const Decision &Test) {
  auto Known = Subject.Past.find(Test.id());
  PastResult Past = Known == Subject.Past.end() ? PastResult() : Known->second;
  writeTest(Out, Subject.Opened.Paths, Test);
  if (Past.IsPending)
    Out.attribute("pending", true);
  // For `tia run --plan`, which may start in another folder.
  Out.attribute("program", jsonText(Test.Owner->Path));
  Out.attribute("reason", jsonText(describe(Test.Why, Subject.Opened.Paths)));
  if (auto Within = Subject.CasesWithin.find(Test.Test);
      Within != Subject.CasesWithin.end())
    Out.attribute("cases", jsonTexts(Within->second));
  if (Past.Microseconds)
    writeSeconds(Out, Past.Microseconds);
  if (Test.Basis == Evidence::Trace)
    Out.attribute("traced", true);
}

std::string formatJson(const Printable &Subject) {
  const Selection &Chosen = Subject.Chosen;
  llvm::json::Object Top{
      {"run_all", Chosen.RunAll},
      {"has_tests", Chosen.countSelected() > 0},
      {"reason", jsonText(summaryOf(Chosen, Subject.Opened.Paths))},
      {"total", Chosen.Tests.size()},
      {"strategy", StrategyNames[static_cast<int>(Chosen.Way)]},
      {"unsafe", Chosen.Way == Strategy::Convention && !Chosen.RunAll},
      {"notes", jsonTexts(notesOf(Chosen, Subject.Opened.Paths))},
      {"build", identifyBuild(Subject.Current, Subject.Opened.Paths)}};
  if (size_t Count = Chosen.countSkippedByTrace())
    Top["skipped_by_trace"] = Count;
  if (size_t Count = Chosen.countSpared())
    Top["cached"] = Count;
  return jsonDocument(std::move(Top), "tests", [&](llvm::json::OStream &Out) {
    for (const Decision &Test : Chosen.Tests)
      if (Test.IsSelected)
        Out.object([&] { writeSelected(Out, Subject, Test); });
  });
}

} // namespace tia
