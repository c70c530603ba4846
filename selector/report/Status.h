// What `tia status` prints.
#ifndef TIA_SELECTOR_REPORT_STATUS_H
#define TIA_SELECTOR_REPORT_STATUS_H

#include "selector/report/Text.h"
#include "selector/select/Session.h"

namespace tia {

/// Of tests.
struct TraceCounts {
  size_t Fresh = 0, Stale = 0, Missing = 0;
};

struct Status {
  /// A label and its value.
  std::vector<std::pair<std::string, std::string>> Facts;
  /// Each with its remedy.
  Strings Problems;
  /// Whether `tia affected` would give an answer.
  bool IsUsable = true;
  /// Nothing without a map.
  std::optional<TraceCounts> Traces;
};

/// Surveys the project.
Status examine(Project &Opened, const BaselineChoice &Choice);

std::string reportStatus(const Status &Found, Format Form);

} // namespace tia

#endif
