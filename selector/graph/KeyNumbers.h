// Keeps the first number that each key was given.
//
// A large build has millions. So a caller can announce a key before it asks,
// which DenseMap does not allow, and the waits for memory overlap. Keys leave
// in the reverse of their order, which needs neither a search nor a tombstone.
#ifndef TIA_SELECTOR_GRAPH_KEYNUMBERS_H
#define TIA_SELECTOR_GRAPH_KEYNUMBERS_H

#include "support/Basics.h"

namespace tia {

constexpr uint32_t NoIndex = ~uint32_t{0};

class KeyNumbers {
public:
  size_t size() const { return Count; }
  /// Makes room for this many keys in all.
  void reserve(size_t Keys);
  void announce(Hash Key) const {
    __builtin_prefetch(&Slots[Key & (Slots.size() - 1)]);
  }

  /// Gives the key's number, which is IfNew for a new one. IfNew is never below
  /// a number that is in use.
  uint32_t add(Hash Key, uint32_t IfNew) {
    if (isFull(size() + 1))
      reserve(size() + 1);
    // Whether a key is new is too random for a branch.
    Slot &Own = Slots[Filled[Count] = placeOf(Key)];
    Count += Own.Number == NoIndex;
    Own = {Key, std::min(Own.Number, IfNew)};
    return Own.Number;
  }
  /// Forgets all keys but the first Kept.
  void keepFirst(size_t Kept);
  /// NoIndex for a key that it does not have.
  uint32_t find(Hash Key) const { return Slots[placeOf(Key)].Number; }

private:
  struct [[gnu::packed]] Slot {
    Hash Key = 0;
    uint32_t Number = NoIndex;
  };

  bool isFull(size_t Keys) const { return Keys > Filled.size(); }
  size_t placeOf(Hash Key) const {
    size_t Last = Slots.size() - 1, At = Key & Last;
    while (std::min<Hash>(Slots[At].Key ^ Key, ~Slots[At].Number))
      At = (At + 1) & Last;
    return At;
  }

  /// Their number is a power of two.
  std::vector<Slot> Slots{16};
  /// The first Count are positions in Slots, in the order of their keys.
  std::vector<uint32_t> Filled;
  size_t Count = 0;
};

} // namespace tia

#endif
