#include "selector/graph/Stack.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

void Stack::push(SharedLayer Next) {
  if (ByNumber.size() < Next->NumberLimit)
    ByNumber.resize(Next->NumberLimit, NoIndex);
  auto At = static_cast<uint32_t>(Places.size());
  LevelIndices.resize(At + Next->Parts.size(), Levels.size());
  Places.resize(At + Next->Parts.size());
  for (uint32_t Number :
       Levels.emplace_back(Level{At, std::move(Next)}).Content->Numbers) {
    NodeId &Id = ByNumber[Number];
    if (Id == NoIndex)
      Places[At] = {Id = At, NoIndex};
    else
      Places[At] = {Id, std::exchange(Places[Id].Next, At)};
    ++At;
  }
}

void Stack::pop() {
  const Level &Top = Levels.back();
  uint32_t At = Top.First;
  for (uint32_t Number : Top.Content->Numbers) {
    if (Place Own = Places[At]; Own.Id == At)
      ByNumber[Number] = NoIndex;
    else
      Places[Own.Id].Next = Own.Next;
    ++At;
  }
  LevelIndices.resize(Top.First);
  Places.resize(Top.First);
  Levels.pop_back();
  Ancestors.keepLevels(Levels.size());
}

size_t Stack::countMatching(ArrayRef<SharedLayer> Wanted) const {
  return std::ranges::mismatch(Levels, Wanted, {}, &Level::Content).in1 -
         Levels.begin();
}

SharedLayer Stacks::adopt(Layer Finished) {
  constexpr size_t Ahead = 16;
  ArrayRef<Part> Parts = Finished.Parts;
  Finished.Numbers.resize(Parts.size());
  std::lock_guard Lock(KeysMutex);
  // All threads wait while the table grows, so it skips the largest steps.
  size_t Needed = Keys.size() + Parts.size();
  size_t Step = Needed < AllKeys / 5 ? AllKeys / 5 : AllKeys;
  Keys.reserve(Needed < AllKeys / 25 ? Needed : std::max(Needed, Step));
  for (size_t I = 0; I < Parts.size(); ++I) {
    Keys.announce(Parts[std::min(I + Ahead, Parts.size() - 1)].Key);
    Finished.Numbers[I] = Keys.add(Parts[I].Key);
  }
  Finished.NumberLimit = Keys.size();
  return std::make_shared<Layer>(std::move(Finished));
}

uint32_t Stacks::numberOf(Hash Key) {
  std::lock_guard Lock(KeysMutex);
  return Keys.find(Key);
}

Stack Stacks::take(ArrayRef<SharedLayer> Wanted) {
  Stack Best;
  if (std::lock_guard Lock(SpareMutex); !Spare.empty()) {
    auto Closest = std::ranges::max_element(
        Spare, {}, [&](const Stack &S) { return S.countMatching(Wanted); });
    Best = std::move(*Closest);
    Spare.erase(Closest);
  }
  // Room that stays unused costs nothing, unlike each move to a larger array.
  size_t Room = AllKeys + AllKeys / 4;
  Best.ByNumber.reserve(Room);
  Best.Places.reserve(Room);
  Best.LevelIndices.reserve(Room);
  size_t Kept = Best.countMatching(Wanted);
  while (Best.Levels.size() > Kept)
    Best.pop();
  for (const SharedLayer &Next : Wanted.drop_front(Kept))
    Best.push(Next);
  return Best;
}

void Stacks::giveBack(Stack Used) {
  std::lock_guard Lock(SpareMutex);
  Spare.push_back(std::move(Used));
}

} // namespace tia
