// What the processes of a run were seen to do, and whether watching was fair to
// them.
#ifndef TIA_SELECTOR_RUN_WATCHLOG_H
#define TIA_SELECTOR_RUN_WATCHLOG_H

#include "selector/run/Round.h"

namespace tia {

struct WatchedProcess {
  const Entry *Via = nullptr;
  /// Positions in the selection.
  std::vector<size_t> Tests;
  /// It has a gap if Earlier has one.
  Observed Seen;
  /// What the entry's prerequisites did. Null if it has none.
  std::shared_ptr<const Observed> Earlier;
};

class WatchLog {
public:
  /// Call it in the order in which the entries end. It empties Process's Seen.
  std::shared_ptr<const WatchedProcess>
  add(const Job &Own, std::vector<size_t> Tests, ProcessRun &Process);

private:
  /// By the entry's name.
  llvm::StringMap<std::vector<std::shared_ptr<const WatchedProcess>>> ByEntry;
};

/// Whether the entry might have got another verdict without being watched.
bool needsUnwatchedRun(const Job &Own, const EntryRun &Run);

} // namespace tia

#endif
