#include "selector/graph/LinkedGraph.h"
#include <numeric>

namespace tia {

static NodeSummary summarize(const Node &N) {
  NodeSummary Own{.Slot = N.Index, .Kind = N.Kind};
  // A name without a definition is part of the hash of whoever mentions it.
  if (N.IsIgnored || (N.Definitions.empty() && N.Copies.empty()))
    return Own;
  llvm::SmallVector<Hash, 8> Words = {N.Key, N.Definitions.size()};
  llvm::append_range(Words, N.Definitions);
  // Only the first copy has a place of its own: the linker keeps that one.
  if (!N.Copies.empty())
    Words.append({N.Copies.front(),
                  std::accumulate(N.Copies.begin(), N.Copies.end(), Hash{0})});
  // A global's definition covers its unit's options, and so those of the locals
  // that it mentions.
  if (N.IsLocal && N.IsEntryPoint)
    Words.push_back(N.Unit->Options);
  Own.Content = Digest::of(Words);
  Own.Counts = true;
  Own.IsInline = !N.Copies.empty();
  Own.IsPlainLocal = N.IsLocal && !N.IsEntryPoint && !N.Unhashable &&
                     N.Defines != SymbolKind::Variable;
  Own.Unhashable = N.Unhashable;
  return Own;
}

LinkedGraph::LinkedGraph(ArrayRef<std::shared_ptr<const Subgraph>> Binaries) {
  size_t Most = 0;
  for (const auto &Each : Binaries)
    Most += Each->Nodes.size();
  ByKey.reserve(Most);
  for (const auto &Each : llvm::reverse(Binaries))
    add(Each, Position::First);
}

LinkedGraph::LinkedGraph(std::shared_ptr<const LinkedGraph> Linked,
                         const Subgraph &Next)
    : Pieces(Linked->Pieces), Libraries(std::move(Linked)) {
  auto Copy = [](auto &To, const auto &From, size_t More) {
    To.reserve(From.size() + More);
    To = From;
  };
  Copy(Nodes, Libraries->Nodes, 2 * Next.Nodes.size());
  Copy(Summaries, Libraries->Summaries, 2 * Next.Nodes.size());
  Copy(Edges, Libraries->Edges, 2 * Next.Edges.countEdges());
  ByKey.reserve(Next.Nodes.size());
}

NodeId LinkedGraph::find(Hash Key) const {
  auto Known = ByKey.find(Key);
  if (Known != ByKey.end())
    return Known->second;
  return Libraries ? Libraries->find(Key) : NoIndex;
}

void LinkedGraph::add(std::shared_ptr<const Subgraph> Next, Position At) {
  std::vector<NodeId> &Ids = PieceIds.emplace_back();
  Ids.reserve(Next->Nodes.size());
  for (const Node &Own : Next->Nodes) {
    NodeId Id = Libraries ? Libraries->find(Own.Key) : NoIndex;
    if (Id == NoIndex)
      Id = ByKey.try_emplace(Own.Key, Nodes.size()).first->second;
    Ids.push_back(Id);
    if (Id == Nodes.size()) {
      Nodes.push_back({&Own});
      Summaries.push_back(summarize(Own));
      continue;
    }
    const Node *Known = Nodes[Id].Content;
    Nodes[Id].Content =
        At == Position::First ? merge(Own, *Known) : merge(*Known, Own);
    if (Nodes[Id].Content != Known)
      Summaries[Id] = summarize(*Nodes[Id].Content);
  }
  for (auto [Own, Id] : llvm::enumerate(Ids))
    addEdges(Nodes[Id], Next->Edges[Own], Ids);
  Pieces.insert(At == Position::First ? Pieces.begin() : Pieces.end(),
                {std::move(Next), Ids});
}

void LinkedGraph::removeEdge(NodeId From, NodeId To) {
  auto First = Edges.begin() + Nodes[From].FirstEdge;
  Nodes[From].EdgeCount =
      std::remove_if(First, First + Nodes[From].EdgeCount,
                     [&](Edge Own) { return Own.To == To; }) -
      First;
}

const Node *LinkedGraph::merge(const Node &First, const Node &Second) {
  auto IsMention = [](const Node &N) {
    return !N.IsDefined && N.Definitions.empty();
  };
  if (IsMention(First) && (Second.Unit || !Second.Text.empty()))
    return &Second;
  bool IsRepeat = Second.Definitions.empty() && Second.Copies == First.Copies &&
                  Second.Does <= First.Does && !Second.Unhashable;
  if (IsMention(Second) || IsRepeat)
    return &First;

  Node &Sum = *Merged.emplace_back(std::make_unique<Node>(First));
  if (Second.IsDefined && !Sum.IsDefined) {
    Sum.IsDefined = true;
    Sum.Defines = Second.Defines;
    Sum.Unit = Second.Unit;
    Sum.Index = Second.Index;
    Sum.File = Second.File;
  }
  if (Sum.Text.empty())
    Sum.Text = Second.Text;
  llvm::append_range(Sum.Definitions, Second.Definitions);
  for (Hash Copy : Second.Copies)
    if (!llvm::is_contained(Sum.Copies, Copy))
      Sum.Copies.push_back(Copy);
  Sum.Does = std::max(Sum.Does, Second.Does);
  Sum.IsDefinedOutOfLine |= Second.IsDefinedOutOfLine;
  Sum.IsIgnored |= Second.IsIgnored;
  Sum.Unhashable |= Second.Unhashable;
  Sum.ForeignDefines |= Second.ForeignDefines;
  return &Sum;
}

void LinkedGraph::addEdges(Entry &From, ArrayRef<Edge> More,
                           ArrayRef<NodeId> Ids) {
  auto Linked = llvm::map_range(
      More, [&](Edge Own) { return Edge{Ids[Own.To], Own.IsAddress}; });
  // Copies of an inline function mostly have the same edges.
  if (More.empty() ||
      llvm::equal(ArrayRef(Edges).slice(From.FirstEdge, From.EdgeCount),
                  Linked))
    return;
  // A node's edges lie together, so those that it has move to the end too.
  uint32_t Old = std::exchange(From.FirstEdge, Edges.size());
  for (Edge Own : Linked)
    Edges.push_back(Own);
  for (uint32_t I = 0; I < From.EdgeCount; ++I)
    Edges.push_back(Edges[Old + I]);
  From.EdgeCount += More.size();
}

} // namespace tia
