// Splits a selection among machines.

#ifndef TIA_SELECTOR_RUN_SHARDS_H
#define TIA_SELECTOR_RUN_SHARDS_H

#include "selector/select/Session.h"

namespace tia {

struct Shard {
  /// From 1.
  unsigned Index = 1;
  unsigned Count = 1;
};

/// From `I/N`.
Expected<Shard> parseShard(StringRef Text);

/// By position in Chosen, with an average where none is known.
std::vector<uint64_t> weightsOf(const Selection &Chosen,
                                const History &Durations);

/// For each weight, one of Count parts, so that the parts weigh about the same.
std::vector<size_t> dealOut(ArrayRef<uint64_t> Weights, size_t Count);

/// Drops the tests of the other shards. The split depends on nothing but the
/// selected names and their weights, so each machine finds the same one.
void keepShard(Selection &Chosen, Shard Own, ArrayRef<uint64_t> OfTests);

/// The same by the durations in the shared store, for a selection that no store
/// has had a say in. Those change as results arrive, so the first shard leaves
/// its weights in the store, and the others take them. With Recalls, a test
/// that has passed weighs nothing.
void keepSharedShard(Selection &Chosen, Shard Own, Session &Active,
                     bool Recalls);

} // namespace tia

#endif
