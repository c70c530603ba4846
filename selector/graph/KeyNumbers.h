// Numbers keys from 0, in the order in which they come.
//
// A large build has millions. So a caller can announce a key before it asks,
// which DenseMap does not allow, and the waits for memory overlap.
#ifndef TIA_SELECTOR_GRAPH_KEYNUMBERS_H
#define TIA_SELECTOR_GRAPH_KEYNUMBERS_H

#include "indexer/record/Basics.h"

namespace tia {

constexpr uint32_t NoIndex = ~uint32_t{0};

class KeyNumbers {
public:
  uint32_t size() const { return Count; }
  /// Makes room for this many keys in all.
  void reserve(size_t Keys);
  void announce(Hash Key) const {
    __builtin_prefetch(&Slots[Key & (Slots.size() - 1)]);
  }

  /// A new key gets size().
  uint32_t add(Hash Key) {
    if (isFull(Count + 1))
      reserve(Count + 1);
    Slot &Own = Slots[placeOf(Key)];
    if (Own.Number == NoIndex)
      Own = {Key, Count++};
    return Own.Number;
  }
  /// NoIndex for a key that was never added.
  uint32_t find(Hash Key) const { return Slots[placeOf(Key)].Number; }

private:
  struct [[gnu::packed]] Slot {
    Hash Key = 0;
    uint32_t Number = NoIndex;
  };

  bool isFull(size_t Keys) const { return 3 * Keys > 2 * Slots.size(); }
  size_t placeOf(Hash Key) const {
    size_t Last = Slots.size() - 1, At = Key & Last;
    while (Slots[At].Key != Key && Slots[At].Number != NoIndex)
      At = (At + 1) & Last;
    return At;
  }

  /// Their number is a power of two.
  std::vector<Slot> Slots{16};
  uint32_t Count = 0;
};

} // namespace tia

#endif
