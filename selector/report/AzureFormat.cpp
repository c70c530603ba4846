#include "selector/report/CiFields.h"

namespace tia {

std::string formatAzure(const Printable &Subject) {
  constexpr size_t MostBytes = 30000;
  std::string Text;
  for (const auto &[Name, Value] : ciFields(Subject, MostBytes)) {
    Text += "##vso[task.setvariable variable=" + Name + ";isOutput=true]";
    for (char C : Value)
      Text += C == '%' ? "%AZP25" : std::string{C};
    Text += "\n";
  }
  return Text;
}

} // namespace tia
