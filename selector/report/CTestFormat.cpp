#include "selector/report/Shell.h"

namespace tia {

std::string formatCTest(const Printable &Subject) {
  std::string Text;
  for (const std::string &Line :
       ctestCommands(Subject, printedJobs(Subject.Chosen)))
    Text += Line + "\n";
  return Text;
}

} // namespace tia
