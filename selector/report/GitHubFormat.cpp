#include "selector/report/CiFields.h"

namespace tia {

std::string formatGitHub(const Printable &Subject) {
  // The command reaches a step in one variable, and Linux allows it 128 KiB.
  constexpr size_t MostBytes = 100000;
  std::string Text;
  for (const auto &[Name, Value] : ciFields(Subject, MostBytes))
    Text += Name + "=" + Value + "\n";
  return Text;
}

} // namespace tia
