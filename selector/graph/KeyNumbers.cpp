#include "selector/graph/KeyNumbers.h"
#include <bit>
#include <utility>

namespace tia {

void KeyNumbers::reserve(size_t Keys) {
  if (!isFull(Keys))
    return;
  for (Slot Old :
       std::exchange(Slots, std::vector<Slot>(std::bit_ceil(Keys * 3 / 2 + 1))))
    if (Old.Number != NoIndex)
      Slots[placeOf(Old.Key)] = Old;
}

} // namespace tia
