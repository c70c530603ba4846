// A process has one exit status. When a case fails, that status cannot also
// show that a leak check or an exit handler would have failed the process
// because of another case:
//
//   struct Pool { ~Pool() { if (Live) _exit(1); } } Global;
#ifndef TIA_SELECTOR_RUN_HIDDENFAILURES_H
#define TIA_SELECTOR_RUN_HIDDENFAILURES_H

#include "selector/graph/ProgramGraph.h"
#include "selector/model/Snapshot.h"

namespace tia {

/// Whether Subject has a sanitizer, a `main` that may choose its own exit
/// status, or a teardown or exit handler that can assert or exit. Code is its
/// graph, with all initialisers in start-up.
bool canHideFailure(const Program &Subject, const ProgramGraph &Code);

} // namespace tia

#endif
