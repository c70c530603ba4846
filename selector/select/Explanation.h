// Finds the reasons for decisions that have been made: what differs, and the
// shortest chain from a test to it. Nothing here selects or skips a test.
#ifndef TIA_SELECTOR_SELECT_EXPLANATION_H
#define TIA_SELECTOR_SELECT_EXPLANATION_H

#include "selector/select/Changes.h"
#include "selector/select/GraphDiff.h"

namespace tia {

/// A test that both states of a program have.
struct MatchedTest {
  /// Positions in Program::Tests.
  size_t Base = 0, Current = 0;
  Decision *Own = nullptr;
};

/// Adds the changed symbols and the notes about them to Result.
void listChanges(const ProgramPair &Pair, const GraphDiff &Diff,
                 Selection &Result);

/// Suspects, and the nodes of Diff that a fingerprint shows.
ChangedNodes allChangedNodes(const ProgramGraph &Code, const GraphDiff &Diff,
                             ChangedNodes Suspects);

/// Gives each of Tests its reason, and on request its chain.
void explainTests(Changes &Delta, const ProgramPair &Pair,
                  const ChangedNodes &Changed, ArrayRef<MatchedTest> Tests);

/// Chain starts at a test, which is left out.
std::vector<Step> stepsOf(const ProgramGraph &Code, ArrayRef<NodeId> Chain);

} // namespace tia

#endif
