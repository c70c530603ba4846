// Walks forwards from up to 64 tests at once, one bit for each. Unlike a walk
// back from a change, it can tell whether one and the same test reaches both a
// vtable and a call of its slot.
//
// It ranks the nodes so that callers come before callees, and sweeps over them
// until no bit moves. Cycles, gates and the seams between an ancestry's levels
// take more than one sweep.
#ifndef TIA_SELECTOR_GRAPH_SPREAD_H
#define TIA_SELECTOR_GRAPH_SPREAD_H

#include "selector/graph/Graph.h"

namespace tia {

class Spread {
public:
  using Mask = uint64_t;
  static constexpr size_t Width = 64;
  static constexpr Mask bit(size_t Position) { return Mask{1} << Position; }
  static void forEachBit(Mask Tests, auto Visit) {
    for (; Tests; Tests &= Tests - 1)
      Visit(llvm::countr_zero(Tests));
  }
  /// As many as fit, from Start on.
  template <class T>
  static ArrayRef<T> batch(const std::vector<T> &All, size_t Start) {
    return ArrayRef(All).drop_front(Start).take_front(Width);
  }
  static constexpr Mask allIf(bool Holds) { return Holds ? ~Mask{0} : 0; }
  /// The tests that may enter a node.
  using Filter = llvm::function_ref<Mask(NodeId)>;

  explicit Spread(const Graph &Code)
      : Code(Code), Ranks(Code.size(), Unranked) {}
  /// Keeps to the ancestry of Goals, and holds as long as Graph::ancestryOf.
  Spread(const Graph &Code, ArrayRef<NodeId> Goals);

  void add(NodeId Id, Mask Tests);
  /// Goes on from all that was reached. Admits may be null.
  void run(Filter Admits = nullptr);
  /// Starts afresh, with bit N for Tests[N].
  void runFrom(ArrayRef<NodeId> Tests);
  void clear();

  Mask at(NodeId Id) const {
    Rank Own = rankOf(Id);
    return Own == Unranked ? 0 : Masks[Own];
  }
  /// Like at, but without the tests to which Id is a closed gate.
  Mask through(NodeId Id) const { return at(Id) ? leaving(rankOf(Id)) : 0; }
  /// The nodes at which the last run's filter stopped some tests, with those.
  std::vector<std::pair<NodeId, Mask>> refused() const;
  /// Callers come before their callees, unless it keeps to an ancestry.
  std::vector<NodeId> reached() const;

  /// The shortest chain that Test has taken from From to a goal, or nothing.
  std::vector<NodeId> chain(NodeId From, Mask Test,
                            llvm::function_ref<bool(NodeId)> IsGoal) const;

private:
  /// A sweep starts at the highest.
  using Rank = uint32_t;
  static constexpr Rank Unranked = NoIndex, Entered = NoIndex - 1;
  class RankSet;

  Rank rankOf(NodeId Id) const { return Only ? Only->vertexOf(Id) : Ranks[Id]; }
  void rankFrom(NodeId Root);
  void addRank(NodeId Id);
  void describe(Rank Own, Ancestry::Member As);
  ArrayRef<Rank> targetsOf(Rank From) const;
  void send(Rank From, Mask Tests, Filter Admits, RankSet &Gainers);
  Mask leaving(Rank Own) const;
  Mask callersOf(SlotCode Slot) const;

  const Graph &Code;
  /// Its vertices and edges stand in for the next three.
  const Ancestry *Only = nullptr;
  /// By NodeId.
  std::vector<Rank> Ranks;
  /// The edges of rank R are Edges[Starts[R] .. Starts[R + 1]).
  std::vector<uint32_t> Starts = {0};
  std::vector<Rank> Edges;
  /// All by rank.
  std::vector<NodeId> Ids;
  std::vector<Mask> Masks;
  std::vector<Mask> Refused;
  /// A gate's slot, or else NoIndex.
  std::vector<SlotCode> Gates;
  /// By SlotCode.
  llvm::DenseMap<uint64_t, Rank> Slots;
};

} // namespace tia

#endif
