// The forms of `tia untested`, and its part in other reports.
#ifndef TIA_SELECTOR_REPORT_UNTESTEDREPORT_H
#define TIA_SELECTOR_REPORT_UNTESTEDREPORT_H

#include "selector/report/Text.h"

namespace tia {

struct UntestedReport {
  ArrayRef<UntestedFunction> Functions;
  const Workspace &Paths;
  /// Otherwise it covers the changed functions.
  bool IsWholeProject = false;
  Strings Notes;
};

std::string untestedAsHuman(const UntestedReport &Found);
std::string untestedAsJson(const UntestedReport &Found);
std::string untestedAsMarkdown(const UntestedReport &Found);
std::string untestedAsSarif(const UntestedReport &Found);
std::string untestedAsGitLab(const UntestedReport &Found);

/// The first few lines, for the summary of a run. Empty if there are none.
std::string untestedInBrief(ArrayRef<UntestedFunction> Functions,
                            const Workspace &Paths);
llvm::json::Array jsonUntested(ArrayRef<UntestedFunction> Functions,
                               const Workspace &Paths);

} // namespace tia

#endif
