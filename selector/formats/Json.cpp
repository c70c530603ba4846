#include "selector/formats/Formats.h"
#include "selector/report/Text.h"

namespace tia {

static llvm::json::Object jsonSelected(const Printable &Subject,
                                       const Decision &Test) {
  llvm::json::Object Item = jsonTest(Subject.Surveyed.Paths, Test);
  Item["reason"] = jsonText(Test.Reason);
  if (Test.Basis == Evidence::Trace)
    Item["traced"] = true;
  // For `tia run --plan`, which may start in another folder.
  Item["program"] = jsonText(Test.Owner->Path);
  if (auto Past = Subject.Past.find(Test.id()); Past != Subject.Past.end()) {
    if (Past->second.Microseconds)
      Item["seconds"] = static_cast<double>(Past->second.Microseconds) / 1e6;
    if (Past->second.IsPending)
      Item["pending"] = true;
  }
  return Item;
}

std::string formatJson(const Printable &Subject) {
  const Selection &Chosen = Subject.Chosen;
  llvm::json::Object Top{
      {"run_all", Chosen.RunAll},
      {"has_tests", Chosen.countSelected() > 0},
      {"reason", jsonText(Chosen.Reason)},
      {"total", Chosen.Tests.size()},
      {"strategy", StrategyNames[static_cast<int>(Chosen.Way)]},
      {"unsafe", Chosen.Way == Strategy::Convention && !Chosen.RunAll},
      {"notes", jsonTexts(Chosen.Notes)}};
  if (size_t Count = Chosen.countSkippedByTrace())
    Top["skipped_by_trace"] = Count;
  return jsonDocument(std::move(Top), "tests", [&](llvm::json::OStream &Out) {
    for (const Decision &Test : Chosen.Tests)
      if (Test.IsSelected)
        Out.value(jsonSelected(Subject, Test));
  });
}

} // namespace tia
