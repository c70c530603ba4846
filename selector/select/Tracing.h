// Corrects the static decisions with a trace map.
//
// A trace clears a test only if it has its stored digest both in the base and
// now. Then the test ran that code and read those files in the base, and still
// does. It selects a test, even when stale, if a file or a program in its lists
// has changed.
#ifndef TIA_SELECTOR_SELECT_TRACING_H
#define TIA_SELECTOR_SELECT_TRACING_H

#include "selector/select/Explanation.h"
#include "selector/select/TraceDigests.h"

namespace tia {

/// The map that the strategy lets tia use, or null.
const TraceMap *usableTraces(const SelectOptions &Options);

/// Several threads may use it at once.
class Tracing {
public:
  explicit Tracing(Changes &Delta)
      : Delta(Delta), InBase(Delta.Base, Delta.Graphs),
        InCurrent(Delta.Current, Delta.Graphs) {}

  /// Changed only supplies the reasons. Both maps are empty for a script.
  void apply(const ProgramPair &Pair, ArrayRef<MatchedTest> Tests,
             const ChangedNodes &Suspects, const ChangedNodes &Changed);

private:
  std::optional<Reason> changedInput(const Trace &Entry);
  /// Whether the base shows all that Entry used as it was.
  bool canJudge(const Trace &Entry);

  Changes &Delta;
  TraceDigests InBase, InCurrent;
};

} // namespace tia

#endif
