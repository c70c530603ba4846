// Finds out from /proc who has started `tia exec`.
#ifndef TIA_SELECTOR_RUN_LAUNCHER_CALLERS_H
#define TIA_SELECTOR_RUN_LAUNCHER_CALLERS_H

#include "selector/run/Exec.h"

namespace tia {

struct Callers {
  Caller From = Caller::Shell;
  /// As in ExecRequest.
  uint32_t Owner = 0;
  /// No other process ever has the same.
  std::string OwnerName;
};

/// Nothing if the command should simply run: tia itself is among the callers,
/// or a debugger, or a runner that has started something else.
std::optional<Callers> findCallers(const std::string &TiaProgram);

} // namespace tia

#endif
