// Pairs each changed symbol with the selected tests that reach it. A decision
// holds only one reason, although its test may reach many changes. Like
// `tia tests`, this ignores composition roots and traces.
#ifndef TIA_SELECTOR_SELECT_CHANGEREACH_H
#define TIA_SELECTOR_SELECT_CHANGEREACH_H

#include "selector/graph/GraphCache.h"
#include "selector/model/Selection.h"

namespace tia {

struct ChangeReach {
  struct Pair {
    /// Positions in the selection's Symbols and Tests.
    size_t Symbol = 0, Test = 0;
    /// The shortest one, as positions in Steps.
    std::vector<size_t> Chain;
  };
  std::vector<Pair> Pairs;
  std::vector<Step> Steps;
};

/// A test counts if it would be selected but for a stored pass or a shard.
/// Nothing if there are more than MostPairs.
std::optional<ChangeReach> reachOfChanges(const Selection &Chosen,
                                          const Snapshot &Current,
                                          GraphCache &Graphs, size_t MostPairs);

} // namespace tia

#endif
