// Layers on top of each other, and which of their parts have the same key.
//
// Programs load much the same libraries. So those go to the bottom, and a stack
// that has served one program is taken apart only as far as the next one needs.
#ifndef TIA_SELECTOR_GRAPH_STACK_H
#define TIA_SELECTOR_GRAPH_STACK_H

#include "selector/graph/Layer.h"
#include <memory>

namespace tia {

/// The position of a node's lowest part among the parts of all layers.
using NodeId = uint32_t;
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

  /// Numbers is above those of all its keys.
  void push(SharedLayer Next, size_t Numbers);
  void pop();
  /// How many levels at its bottom are the first of Wanted.
  size_t countMatching(ArrayRef<SharedLayer> Wanted) const;

  std::vector<Level> Levels;
  /// Both by position.
  std::vector<uint16_t> LevelIndices;
  std::vector<Place> Places;
  /// By the number of a key. NoIndex if no layer has it.
  std::vector<NodeId> ByNumber;
};

/// What the graphs of one build share.
class Stacks {
public:
  /// Numbers its keys, so that stacking needs no hash table.
  SharedLayer adopt(Layer Finished);
  /// Wanted starts at the bottom.
  Stack take(ArrayRef<SharedLayer> Wanted);
  void giveBack(Stack Used) { Spare.push_back(std::move(Used)); }

  KeyNumbers Keys;

private:
  std::vector<Stack> Spare;
};

} // namespace tia

#endif
