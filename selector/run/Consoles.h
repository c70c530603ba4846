// A report costs a program as much as a quick test does. So a job of many quick
// tests goes without one, if the program's console showed every verdict last
// time. Should it not this time, the framework runs the job again with one.
#ifndef TIA_SELECTOR_RUN_CONSOLES_H
#define TIA_SELECTOR_RUN_CONSOLES_H

#include "indexer/platform/Cache.h"
#include "selector/run/Runner.h"

namespace tia {

/// Sets Job::TrustsConsole.
void trustConsoles(llvm::MutableArrayRef<Job> Plan, const History &Past,
                   const Selection &Chosen, Cache &Memos);

/// Tells the next run which consoles showed every verdict.
void rememberConsoles(ArrayRef<Job> Plan, const RunReport &Report,
                      Cache &Memos);

} // namespace tia

#endif
