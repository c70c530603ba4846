// `tia status --hubs`: the code whose change selects the most test time.
#ifndef TIA_SELECTOR_REPORT_HUBS_H
#define TIA_SELECTOR_REPORT_HUBS_H

#include "selector/report/Text.h"
#include "selector/select/Session.h"

namespace tia {

struct Hub {
  /// Empty for a whole file.
  std::string Name;
  std::string File;
  uint32_t Line = 0;
  size_t Tests = 0;
  /// Of the test time, from 0 to 1.
  double Share = 0;
  std::string Advice;
};

struct Hubs {
  /// The largest first.
  std::vector<Hub> Functions, Files;
  size_t Tests = 0;
  /// Without known durations, each test counts the same.
  bool IsTimed = false;
};

/// The baseline only supplies the durations.
Hubs findHubs(const Session &Active);

std::string reportHubs(const Hubs &Found, const Workspace &Paths, Format Form);

} // namespace tia

#endif
