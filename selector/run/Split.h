// `tia run --split`: the cases of one entry run in several processes at once.
//
// The runner still starts and judges the entry once, and the launcher starts
// the parts. Unless they end as a whole run could have, the entry runs again in
// one process, and only that run counts.
#ifndef TIA_SELECTOR_RUN_SPLIT_H
#define TIA_SELECTOR_RUN_SPLIT_H

#include "selector/run/Round.h"

namespace tia {

/// Gives Parts to the jobs that would take more than their share of the time.
void splitJobs(llvm::MutableArrayRef<Job> Jobs, const Selection &Chosen,
               const JobPlanner &Planner, const RunSettings &Settings);

/// As if one process had run all the parts, without what they were seen to use.
/// Nothing if a part ended in a way that its own cases do not explain.
std::optional<EntryRun> joinParts(const Selection &Chosen, const Job &Own,
                                  const EntryRun &Run);

} // namespace tia

#endif
