#include "selector/graph/KeyNumbers.h"
#include <bit>
#include <utility>

namespace tia {

void KeyNumbers::reserve(size_t Keys) {
  if (!isFull(Keys))
    return;
  std::vector<Slot> Old =
      std::exchange(Slots, std::vector<Slot>(std::bit_ceil(Keys * 3 / 2 + 1)));
  Filled.resize(Slots.size() * 2 / 3);
  for (uint32_t &At : llvm::MutableArrayRef(Filled).take_front(Count)) {
    Slot Moved = Old[At];
    At = placeOf(Moved.Key);
    Slots[At] = Moved;
  }
}

void KeyNumbers::keepFirst(size_t Kept) {
  for (; Count > Kept; --Count)
    Slots[Filled[Count - 1]].Number = NoIndex;
}

} // namespace tia
