#include "selector/graph/Stack.h"
#include "llvm/ADT/STLExtras.h"
#include <bit>

namespace tia {

void Stack::push(SharedLayer Next) {
  constexpr size_t Ahead = 16;
  ArrayRef<Part> Parts = Next->Parts;
  auto First = static_cast<uint32_t>(Places.size());
  LevelIndices.resize(First + Parts.size(), Levels.size());
  Places.resize(First + Parts.size());
  Levels.push_back({First, std::move(Next)});
  for (uint32_t I = 0; I < Parts.size(); ++I) {
    Ids.announce(Parts[std::min(I + Ahead, Parts.size() - 1)].Key);
    Places[First + I] = {Ids.add(Parts[I].Key, First + I), First + I};
  }
  // Apart from the search, and with no branch, the waits for memory overlap.
  for (uint32_t At = First; At < Places.size(); ++At)
    std::swap(Places[At].Next, Places[Places[At].Id].Next);
}

void Stack::pop() {
  const Level &Top = Levels.back();
  size_t Nodes = Ids.size();
  for (uint32_t At = Top.First; At < Places.size(); ++At) {
    Place Own = Places[At];
    Places[Own.Id].Next = Own.Next;
    Nodes -= Own.Id == At;
  }
  Ids.keepFirst(Nodes);
  LevelIndices.resize(Top.First);
  Places.resize(Top.First);
  Levels.pop_back();
  Ancestors.keepLevels(Levels.size());
}

size_t Stack::countMatching(ArrayRef<SharedLayer> Wanted) const {
  return std::ranges::mismatch(Levels, Wanted, {}, &Level::Content).in1 -
         Levels.begin();
}

std::shared_ptr<Stack> Stacks::take(ArrayRef<SharedLayer> Wanted) {
  Stack Best;
  if (std::lock_guard Lock(Mutex); !Spare.empty()) {
    auto Closest = std::ranges::max_element(
        Spare, {}, [&](const Stack &S) { return S.countMatching(Wanted); });
    Best = std::move(*Closest);
    Spare.erase(Closest);
  }
  // Each move to a larger array would touch fresh memory.
  size_t Parts = 0;
  for (const SharedLayer &Next : Wanted)
    Parts += Next->Parts.size();
  Best.Ids.reserve(Parts / 2);
  Best.Places.reserve(std::bit_ceil(Parts));
  Best.LevelIndices.reserve(std::bit_ceil(Parts));
  size_t Kept = Best.countMatching(Wanted);
  while (Best.Levels.size() > Kept)
    Best.pop();
  for (const SharedLayer &Next : Wanted.drop_front(Kept))
    Best.push(Next);
  return {new Stack(std::move(Best)), [this](Stack *Used) {
            std::unique_ptr<Stack> Own(Used);
            std::lock_guard Lock(Mutex);
            Spare.push_back(std::move(*Own));
          }};
}

} // namespace tia
