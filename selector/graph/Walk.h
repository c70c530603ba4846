// Marks what each of up to 64 tests reaches, with one bit for each test.
//
// The roots get their tests' bits, and a node that gains bits passes them along
// its edges until nothing moves. A worklist in reverse postorder lets a node
// collect all its bits first, so most nodes are visited once.
//
// An entry of a vtable passes on only the tests that also reach a call of its
// slot. That call may be found later, so such entries are tried again.
#ifndef TIA_SELECTOR_GRAPH_WALK_H
#define TIA_SELECTOR_GRAPH_WALK_H

#include "selector/graph/ProgramGraph.h"
#include "llvm/ADT/bit.h"

namespace tia {

/// For some nodes, the targets that replace those of the graph.
using EdgeOverrides = llvm::DenseMap<NodeId, std::vector<Edge>>;

class Walk {
public:
  using Mask = uint64_t;
  static constexpr size_t Width = 64;
  static constexpr Mask bit(size_t Position) { return Mask{1} << Position; }
  static constexpr Mask allIf(bool Holds) { return Holds ? ~Mask{0} : 0; }
  static void forEachBit(Mask Tests, auto Visit) {
    for (; Tests; Tests &= Tests - 1)
      Visit(llvm::countr_zero(Tests));
  }
  /// As many as fit, from Start on.
  template <class T>
  static ArrayRef<T> batch(const std::vector<T> &All, size_t Start) {
    return ArrayRef(All).drop_front(Start).take_front(Width);
  }
  /// The tests that may enter a node.
  using Filter = llvm::function_ref<Mask(NodeId)>;
  /// Nodes with their tests. Callers come before their callees.
  using Marks = std::vector<std::pair<NodeId, Mask>>;

  explicit Walk(const ProgramGraph &Code,
                EdgeOverrides Overrides = EdgeOverrides())
      : Code(Code), Overrides(std::move(Overrides)),
        Ranks(Code.size(), Unranked) {}

  void clear();
  void add(NodeId Id, Mask Tests);
  /// Goes on from all that was reached. Admits may be null.
  void run(Filter Admits = nullptr);
  /// Starts afresh, with bit N for Roots[N].
  void runFrom(ArrayRef<NodeId> Roots);

  Mask at(NodeId Id) const {
    return Ranks[Id] == Unranked ? 0 : Masks[Ranks[Id]];
  }
  /// Like at, but without the tests that stop at an entry of a vtable.
  Mask through(NodeId Id) const { return at(Id) ? leaving(Ranks[Id]) : 0; }
  Marks reached() const;
  /// Where the last run's filter stopped some tests.
  Marks refused() const;

  /// The shortest chain that Test has taken from From to a goal, or nothing.
  std::vector<NodeId> chain(NodeId From, Mask Test,
                            llvm::function_ref<bool(NodeId)> IsGoal) const;

private:
  /// A position in postorder. Nodes get one when a root first leads to them.
  using Rank = uint32_t;
  static constexpr Rank Unranked = NoIndex, Entered = NoIndex - 1;

  ArrayRef<Edge> edgesOf(NodeId Id) const;
  void rankFrom(NodeId Root);
  void addRank(NodeId Id);
  Mask leaving(Rank Own) const;
  Mask callersOf(SlotCode Slot) const;

  const ProgramGraph &Code;
  EdgeOverrides Overrides;
  /// By NodeId.
  std::vector<Rank> Ranks;
  /// The edges of rank R lead to Targets[Starts[R] .. Starts[R + 1]).
  std::vector<uint32_t> Starts = {0};
  std::vector<Rank> Targets;
  // By rank.
  std::vector<NodeId> Ids;
  std::vector<Mask> Masks, Refused;
  /// The slot of a vtable's entry, and NoIndex for other nodes.
  std::vector<SlotCode> NeededSlots;
  /// By SlotCode.
  llvm::DenseMap<uint64_t, Rank> Slots;
};

/// What tests depend on. A test stops at a composition root, except on its way
/// to code that no test of the program reaches otherwise, which would be left
/// untested.
class TestWalk {
public:
  explicit TestWalk(const ProgramGraph &Code,
                    EdgeOverrides Overrides = EdgeOverrides());

  /// Bit N is Tests[N].
  Walk::Marks from(ArrayRef<NodeId> Tests);
  /// All that Root leads to, through every composition root and every vtable.
  Walk::Marks allFrom(NodeId Root);
  /// Whether some test reaches it without passing a composition root.
  bool isBeforeRoots(NodeId Id) const { return !Narrow || BeforeRoots[Id]; }

private:
  const ProgramGraph &Code;
  Walk Full;
  /// It stops at the roots. Nothing if there are none.
  std::optional<Walk> Narrow;
  std::vector<bool> BeforeRoots;
};

} // namespace tia

#endif
