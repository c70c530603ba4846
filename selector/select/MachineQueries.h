// What a test can learn about its machine without a system call, where watching
// does not see it. Frameworks and runtimes do not count.
#ifndef TIA_SELECTOR_SELECT_MACHINEQUERIES_H
#define TIA_SELECTOR_SELECT_MACHINEQUERIES_H

#include "selector/graph/GraphCache.h"

namespace tia {

struct MachineQueries {
  bool Variables = false;
  /// Its model and features.
  bool Processor = false;
};

/// By the position in Program::Tests.
std::vector<MachineQueries> machineQueries(const Program &Subject,
                                           const Snapshot &State,
                                           GraphCache &Graphs);

} // namespace tia

#endif
