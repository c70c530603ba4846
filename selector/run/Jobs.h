// Turns a selection into the CTest entries to start.

#ifndef TIA_SELECTOR_RUN_JOBS_H
#define TIA_SELECTOR_RUN_JOBS_H

#include "selector/select/Selection.h"

namespace tia {

/// One entry, with the positions of the tests to run through it.
struct Job {
  const Entry *Via = nullptr;
  std::vector<size_t> Tests;
  /// They are all the tests that it has.
  bool IsComplete = false;
  /// See Consoles.h.
  bool TrustsConsole = false;
};

enum class Scope : uint8_t { Selected, All };

/// Includes the fixtures that those tests require. Tests that did not pass last
/// time come first, in a job of their own if their entry has others.
std::vector<Job> planJobs(const Selection &Chosen, Scope Which,
                          const History &Past = {});

/// The selected jobs, in an order in which they can run one by one.
std::vector<Job> jobsInOrder(const Selection &Chosen);

} // namespace tia

#endif
