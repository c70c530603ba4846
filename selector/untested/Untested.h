// Finds the functions that no test reaches, or that probes show none to enter.
//
// Each doubt counts in a function's favour, so none is named that a test runs.
#ifndef TIA_SELECTOR_UNTESTED_UNTESTED_H
#define TIA_SELECTOR_UNTESTED_UNTESTED_H

#include "selector/select/Session.h"
#include "selector/untested/Functions.h"

namespace tia {

struct UntestedCode {
  /// Sorted by place.
  std::vector<UntestedFunction> Functions;
  std::vector<Note> Notes;
};

/// A program under test whose reach is unknown, so that there is no answer.
const Program *unreadableTests(const Snapshot &Current);

/// Base is null for the whole project. It uses the results that Active has
/// looked up or stored so far.
UntestedCode findUntested(const Session &Active, const Baseline *Base,
                          llvm::function_ref<bool(StringRef)> Covers);

/// Fills Chosen.Untested, if Active has a baseline and knows all tests. Gives
/// the notes that it has added.
std::vector<Note> addUntestedChanges(const Session &Active, Selection &Chosen);

} // namespace tia

#endif
