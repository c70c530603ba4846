// The verdict that a runner will give, for `tia exec`, which never hears it.
#ifndef TIA_SELECTOR_RUN_EXPECTEDVERDICT_H
#define TIA_SELECTOR_RUN_EXPECTEDVERDICT_H

#include "selector/run/Runners.h"

namespace tia {

/// Whether its verdict can be told from its exit status and its output.
bool canForeseeVerdict(const Entry &Via);
bool isJudgedByOutput(const Entry &Via);

/// Verdict::NotRun where it is not sure.
Verdict expectedVerdict(const Entry &Via, const Outcome &Ended,
                        const Workspace &Paths);

} // namespace tia

#endif
