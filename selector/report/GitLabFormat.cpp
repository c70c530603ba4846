#include "selector/report/CiFields.h"

namespace tia {

/// A dotenv report, which may have 5 KB in all.
std::string formatGitLab(const Printable &Subject) {
  constexpr size_t MostBytes = 2500, MostForPrograms = 1750;
  std::string Text;
  for (const auto &[Name, Value] :
       ciFields(Subject, MostBytes, MostForPrograms))
    Text += "TIA_" + StringRef(Name).upper() + "=" + Value + "\n";
  return Text;
}

} // namespace tia
