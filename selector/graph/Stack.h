// Layers on top of each other, and which of their parts have the same key.
//
// Programs load much the same libraries. So those go to the bottom, and a stack
// that has served one program is taken apart only as far as the next one needs.
// Two states of a program differ in few layers, so one stack serves them both.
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
    /// The position of the node's next part. They form a ring: the lowest leads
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
  /// Chosen is by level, and may end before the stack does.
  bool isIn(const llvm::BitVector &Chosen, uint32_t Position) const {
    uint16_t Index = LevelIndices[Position];
    return Index < Chosen.size() && Chosen[Index];
  }
  /// The positions of a node's parts in those levels, from the top down.
  void forEachPosition(NodeId Id, const llvm::BitVector &Chosen,
                       auto Visit) const {
    uint32_t At = Id;
    do {
      At = Places[At].Next;
      if (isIn(Chosen, At))
        Visit(At);
    } while (At != Id);
  }

  std::vector<Level> Levels;
  /// Both by position.
  std::vector<uint16_t> LevelIndices;
  std::vector<Place> Places;
  KeyNumbers Ids;
  /// Brought up to date on use.
  Ancestry Ancestors;
};

/// What the graphs of one build share, also across threads.
class Stacks {
public:
  /// Wanted starts at the bottom. The stack comes back with its last user.
  std::shared_ptr<Stack> take(ArrayRef<SharedLayer> Wanted);

private:
  std::mutex Mutex;
  std::vector<Stack> Spare;
};

} // namespace tia

#endif
