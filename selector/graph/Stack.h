// Layers on top of each other, and which of their parts have the same key.
//
// Programs load much the same libraries. So those go to the bottom, and a stack
// that has served one program is taken apart only as far as the next one needs.
#ifndef TIA_SELECTOR_GRAPH_STACK_H
#define TIA_SELECTOR_GRAPH_STACK_H

#include "selector/graph/Ancestry.h"
#include <memory>
#include <mutex>

namespace tia {

using SharedLayer = std::shared_ptr<const Layer>;

struct Stack {
  struct Level {
    NodeId First = 0;
    SharedLayer Content;
  };
  struct Place {
    NodeId Id;
    /// The position of the node's next part, or NoIndex. The lowest part leads
    /// to the highest, and the others lead down.
    uint32_t Next;
  };

  void push(SharedLayer Next);
  void pop();
  /// How many levels at its bottom are the first of Wanted.
  size_t countMatching(ArrayRef<SharedLayer> Wanted) const;

  const Level &levelOf(uint32_t Position) const {
    return Levels[LevelIndices[Position]];
  }
  const Part &partAt(uint32_t Position) const {
    const Level &In = levelOf(Position);
    return In.Content->Parts[Position - In.First];
  }

  std::vector<Level> Levels;
  /// Both by position.
  std::vector<uint16_t> LevelIndices;
  std::vector<Place> Places;
  /// By the number of a key. NoIndex if no layer has it.
  std::vector<NodeId> ByNumber;
  /// Brought up to date on use.
  mutable Ancestry Ancestors;
};

/// What the graphs of one build share, also across threads.
class Stacks {
public:
  /// About how many keys the whole build has. Call it before adopt, or never.
  void expect(size_t Count) { AllKeys = Count; }
  /// Numbers its keys, so that stacking needs no hash table.
  SharedLayer adopt(Layer Finished);
  /// NoIndex for a key that no layer has had.
  uint32_t numberOf(Hash Key);
  /// Wanted starts at the bottom.
  Stack take(ArrayRef<SharedLayer> Wanted);
  void giveBack(Stack Used);

private:
  std::mutex KeysMutex, SpareMutex;
  KeyNumbers Keys;
  size_t AllKeys = 0;
  std::vector<Stack> Spare;
};

} // namespace tia

#endif
