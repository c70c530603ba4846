// Splits a selection among machines.

#ifndef TIA_SELECTOR_RUN_SHARDS_H
#define TIA_SELECTOR_RUN_SHARDS_H

#include "selector/select/Selection.h"

namespace tia {

struct Shard {
  /// From 1.
  unsigned Index = 1;
  unsigned Count = 1;
};

/// From `I/N`.
Expected<Shard> parseShard(StringRef Text);

/// Drops the tests of the other shards. The split depends on nothing but the
/// selected names and Durations, so each machine finds the same one.
void keepShard(Selection &Chosen, Shard Own, const History &Durations);

} // namespace tia

#endif
