// What `tia status` prints.
#ifndef TIA_SELECTOR_REPORT_STATUS_H
#define TIA_SELECTOR_REPORT_STATUS_H

#include "selector/Project.h"
#include "selector/report/Text.h"

namespace tia {

struct Status {
  /// A label and its value.
  std::vector<std::pair<std::string, std::string>> Facts;
  /// Each with its remedy.
  Strings Problems;
  /// Whether `tia affected` would give an answer.
  bool IsUsable = true;
};

/// Surveys the project.
Status examine(Project &Opened, const BaselineChoice &Choice);

std::string reportStatus(const Status &Found, Format Form);

} // namespace tia

#endif
