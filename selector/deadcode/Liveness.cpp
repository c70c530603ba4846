#include "selector/deadcode/Liveness.h"

namespace tia::dead {
namespace {

class LiveWalk {
public:
  explicit LiveWalk(const UseGraph &G)
      : G(G), Marks(G.Vertices.size()), Waiting(G.Entities.size()),
        IsWaiting(G.Entities.size()) {}

  std::vector<Mark> run(const Roots &Starts) {
    for (Reach Pass : {Reach::Product, Reach::Tests, Reach::Kept}) {
      Level = Pass;
      for (const Root &Start : Starts.All)
        if (Start.Level == Level && Start.WaitsForParent)
          offer(Start.Target, {.Start = &Start});
        else if (Start.Level == Level)
          mark(Start.Target, {.Start = &Start});
      // Guesses by name wait, so that a chain shows a real use if there is one.
      while (NextSure < Queue.size() || NextGuess < Queue.size())
        if (NextSure < Queue.size())
          followNeeds(Queue[NextSure++]);
        else
          followGuesses(Queue[NextGuess++]);
    }
    return std::move(Marks);
  }

private:
  void mark(VertexId V, Mark Why) {
    if (Marks[V].Level != Reach::None)
      return;
    Why.Level = Level;
    Marks[V] = Why;
    Queue.push_back(V);
  }

  void offer(VertexId V, const Mark &Why) {
    VertexId Parent = G.isEntity(V) ? G.Entities[V].Parent : NoVertex;
    if (Parent == NoVertex || Marks[Parent].Level != Reach::None) {
      mark(V, Why);
    } else if (!IsWaiting[V]) {
      IsWaiting[V] = true;
      Waiting[Parent].emplace_back(V, Why);
    }
  }

  void followNeeds(VertexId V) {
    for (VertexId Target : G.Vertices[V].Needs)
      mark(Target, {.From = V});
  }

  void followGuesses(VertexId V) {
    for (VertexId Target : G.Vertices[V].MayNeed)
      offer(Target, {.From = V});
    if (G.isEntity(V))
      for (const auto &[Member, Why] : Waiting[V])
        mark(Member, Why);
  }

  const UseGraph &G;
  std::vector<Mark> Marks;
  /// By parent.
  std::vector<std::vector<std::pair<VertexId, Mark>>> Waiting;
  std::vector<bool> IsWaiting;
  std::vector<VertexId> Queue;
  size_t NextSure = 0;
  size_t NextGuess = 0;
  Reach Level = Reach::Product;
};

} // namespace

std::vector<Mark> markLive(const UseGraph &G, const Roots &Starts) {
  return LiveWalk(G).run(Starts);
}

} // namespace tia::dead
