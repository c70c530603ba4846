#include "selector/report/Shell.h"

namespace tia {

std::string formatArgs(const Printable &Subject) {
  std::string Text;
  for (const std::string &Line :
       directCommands(Subject, printedJobs(Subject.Chosen), Filters::ByCase))
    Text += Line + "\n";
  return Text;
}

} // namespace tia
