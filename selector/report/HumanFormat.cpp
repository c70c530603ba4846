#include "selector/report/Formats.h"
#include "selector/report/SelectionReport.h"
#include "selector/report/UntestedReport.h"

namespace tia {

/// Leaves out the notes, which belong on standard error.
std::string formatHuman(const Printable &Subject) {
  std::string Text;
  const Program *Last = nullptr;
  for (const Decision &Test : Subject.Chosen.Tests) {
    if (!Test.IsSelected)
      continue;
    bool IsScript = Test.Owner->isScript() && !Test.Test->Name.empty();
    if (!IsScript && std::exchange(Last, Test.Owner) != Test.Owner)
      Text += printable(Subject.Opened.Paths.display(Test.Owner->Path)) + "\n";
    if (!Test.Test->Name.empty())
      Text += printable((IsScript ? "" : "  ") + Test.Test->Name) +
              (Test.Basis == Evidence::Trace ? "  (traced)\n" : "\n");
    if (auto Within = Subject.CasesWithin.find(Test.Test);
        Within != Subject.CasesWithin.end())
      for (const std::string &Name : Within->second)
        Text += printable("    " + Name) + "\n";
  }
  return Text + untestedInBrief(Subject.Chosen.Untested, Subject.Opened.Paths) +
         headline(Subject.Chosen, Subject.Opened.Paths) + "\n";
}

} // namespace tia
