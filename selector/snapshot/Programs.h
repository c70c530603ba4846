// Finds the programs of a build, their entries and the libraries that they
// load.
#ifndef TIA_SELECTOR_SNAPSHOT_PROGRAMS_H
#define TIA_SELECTOR_SNAPSHOT_PROGRAMS_H

#include "selector/snapshot/Survey.h"

namespace tia {

/// The first step of a survey: the programs have no tests yet.
Expected<Survey> findPrograms(Project &Opened);

} // namespace tia

#endif
