// Decides about the tests of one program that both snapshots have.
//
// A test is selected if it is new, if its two fingerprints differ, or if it may
// use something that changed. The reasons are found afterwards. Then a trace
// map and the strategy correct the result.
#ifndef TIA_SELECTOR_SELECT_DECIDE_H
#define TIA_SELECTOR_SELECT_DECIDE_H

#include "selector/select/Strategies.h"
#include "selector/select/Tracing.h"

namespace tia {

/// All that is known about the current build and one earlier state.
struct BaseContext {
  BaseContext(const Snapshot &Base, const Snapshot &Current, GraphCache &Graphs,
              const SelectOptions &Options);

  Changes Delta;
  Tracing Traces;
  /// Empty unless the strategy goes by names.
  Namesakes Named;
};

/// The result covers Subject alone. It has RunAll and a Summary if tia had to
/// fall back to the whole program.
Selection decideProgram(const Program &Subject, BaseContext &Against);

/// Only the symbols that changed in Subject, and the notes about them.
Selection listProgramChanges(const Program &Subject, Changes &Delta);

} // namespace tia

#endif
