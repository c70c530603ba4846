// Turns what a process was seen to do into the inputs of each of its tests.
#ifndef TIA_SELECTOR_RUN_USEDINPUTS_H
#define TIA_SELECTOR_RUN_USEDINPUTS_H

#include "selector/select/InputStates.h"
#include "selector/watch/Observed.h"

namespace tia {

/// Which of a process's cases an input can concern.
enum class Concerned : uint8_t {
  All,
  /// Those that can open files.
  Readers,
  /// Those that can start programs or load modules.
  Starters,
  /// The same, even if no case can: a death test starts its own program again.
  OnlyStarters
};

struct UsedInput {
  Input Own;
  Concerned For = Concerned::All;
};

/// States is from after the run, and Surveyed is when the binaries were read,
/// as in FileStatus. Earlier is what the entry's prerequisites did.
std::vector<UsedInput> usedInputs(const Observed &Seen, const Observed &Earlier,
                                  const Program &Owner, const Entry &Via,
                                  const Snapshot &Current,
                                  const Workspace &Paths, InputStates &States,
                                  int64_t Surveyed);

} // namespace tia

#endif
