// What is kept to save time must give the answers of a fresh start.
#include "selector/graph/Graph.h"
#include "selector/snapshot/SnapshotCodec.h"
#include "tests/unit/Model.h"
#include "tests/unit/Must.h"
#include <gtest/gtest.h>
#include <random>
#include <set>

namespace tia {
namespace {

TEST(KeyNumbers, AgreeWithAMap) {
  std::mt19937 Random(1);
  KeyNumbers Numbers;
  std::map<Hash, uint32_t> Plain;
  for (int Round = 0; Round < 2000; ++Round) {
    // Few low bits, so that keys collide. 0 is a key too.
    Hash Key = Hash{Random() % 100} << 40 | Random() % 8;
    EXPECT_EQ(Numbers.find(Key), Plain.contains(Key) ? Plain[Key] : NoIndex);
    auto Next = static_cast<uint32_t>(Plain.size());
    EXPECT_EQ(Numbers.add(Key, Next),
              Plain.try_emplace(Key, Next).first->second);
    if (Random() % 100)
      continue;
    size_t Kept = Random() % Plain.size();
    Numbers.keepFirst(Kept);
    std::erase_if(Plain, [&](auto Entry) { return Entry.second >= Kept; });
  }
}

constexpr Hash Keys = 12;

/// It defines some keys, each with one edge.
Layer randomLayer(std::mt19937 &Random) {
  LayerBuilder Out;
  for (int I = 0; I < 3; ++I) {
    PartId Id = Out.part(NodeKind::Symbol, Random() % Keys);
    Out.addMember(Id, Out.part(NodeKind::Symbol, Random() % Keys), Random());
  }
  return std::move(Out).finish();
}

/// Layers are in link order.
void expectSumOf(ArrayRef<SharedLayer> Layers, const Graph &Code, Hash Key) {
  Hash Definitions = 0;
  std::multiset<Hash> Wanted, Edges;
  bool Exists = false;
  for (const SharedLayer &In : Layers)
    for (auto [Id, Own] : llvm::enumerate(In->Parts)) {
      Exists |= Own.Key == Key;
      if (Own.Key != Key || !Own.Definitions)
        continue;
      Definitions = combine(Definitions, Own.Definitions);
      for (PartId To : In->Edges.of(Id))
        Wanted.insert(In->Parts[To].Key);
    }
  NodeId Id = Code.find(Key);
  ASSERT_EQ(Id != NoIndex, Exists);
  if (!Exists)
    return;
  Code.forEachEdge(Id, [&](NodeId To, bool) { Edges.insert(Code[To].Key); });
  EXPECT_EQ(Edges, Wanted);
  EXPECT_EQ(Code[Id].Definitions, Definitions);
}

std::vector<Hash> keysOf(const Graph &Code) {
  std::vector<Hash> InOrder;
  Code.forEachNode([&](NodeId Id) { InOrder.push_back(Code[Id].Key); });
  return InOrder;
}

TEST(Stacks, EachGraphIsTheSumOfItsOwnLayers) {
  std::mt19937 Random(1);
  Stacks Shared;
  std::vector<SharedLayer> Binaries;
  for (Hash Fingerprint = 1; Fingerprint <= 5; ++Fingerprint) {
    Layer Made = randomLayer(Random);
    Made.Fingerprint = Fingerprint;
    Binaries.push_back(std::make_shared<Layer>(std::move(Made)));
  }
  auto Choose = [&] {
    std::swap(Binaries[Random() % 5], Binaries[Random() % 5]);
    std::vector<SharedLayer> Loaded;
    llvm::copy_if(Binaries, std::back_inserter(Loaded),
                  [&](auto &) { return Random() % 4; });
    return Loaded;
  };
  for (int Round = 0; Round < 200; ++Round) {
    std::array Loaded = {Choose(), Choose()};
    auto [First, Second] = Graph::pairOf(Shared, Loaded[0], Loaded[1]);
    std::array Paired = {&First, &Second};
    std::array Alone = {Graph(Shared, Loaded[0]), Graph(Shared, Loaded[1])};
    for (int Side : {0, 1, 1, 0}) {
      Loaded[Side].push_back(std::make_shared<Layer>(randomLayer(Random)));
      Paired[Side]->add(*Loaded[Side].back());
      Alone[Side].add(*Loaded[Side].back());
    }
    for (int Side : {0, 1}) {
      EXPECT_EQ(keysOf(*Paired[Side]), keysOf(Alone[Side]));
      for (Hash Key = 0; Key < Keys; ++Key) {
        expectSumOf(Loaded[Side], *Paired[Side], Key);
        expectSumOf(Loaded[Side], Alone[Side], Key);
      }
    }
  }
}

} // namespace
} // namespace tia
