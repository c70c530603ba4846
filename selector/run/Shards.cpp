#include "selector/run/Shards.h"
#include "selector/run/Jobs.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/Sequence.h"

namespace tia {

Expected<Shard> parseShard(StringRef Text) {
  Shard Own;
  auto [Index, Count] = Text.split('/');
  constexpr unsigned Most = 100000;
  if (Index.getAsInteger(10, Own.Index) || Count.getAsInteger(10, Own.Count) ||
      Own.Index < 1 || Own.Index > Own.Count || Own.Count > Most)
    return failure("--shard takes I/N, with I from 1 to N, such as 2/4; not " +
                   Text + ".");
  return Own;
}

/// Each shard runs what its tests need. So that it need not repeat another's
/// work, tests that would run together anyway stay together. Only the set-up of
/// a fixture is repeated.
static llvm::IntEqClasses inseparable(const Selection &Chosen) {
  llvm::IntEqClasses Groups(Chosen.Tests.size());
  std::vector<Job> Jobs = JobPlanner(Chosen).planSelected();
  llvm::StringMap<std::vector<const Job *>> ByName;
  for (const Job &Each : Jobs)
    if (!Each.Via->has("FIXTURES_SETUP") && !Each.Via->has("FIXTURES_CLEANUP"))
      ByName[Each.Via->Name].push_back(&Each);

  for (const auto &Named : ByName)
    for (const Job *Each : Named.second) {
      auto Join = [&](const Job &Other) {
        for (const Job *Side : {Each, &Other})
          for (size_t Position : Side->Tests)
            Groups.join(Each->Tests.front(), Position);
      };
      if (!Each->canBeNarrowed())
        Join(*Each);
      for (const std::string &Name : Each->Via->Prerequisites)
        for (const Job *Other : ByName.lookup(Name))
          Join(*Other);
    }
  Groups.compress();
  return Groups;
}

void keepShard(Selection &Chosen, Shard Own, const History &Durations) {
  auto Known = [&](const Decision &Test) -> uint64_t {
    auto Found = Durations.find(Test.id());
    return Found == Durations.end() ? 0 : Found->second.Microseconds;
  };
  uint64_t Sum = 0, Timed = 0;
  for (const Decision &Test : Chosen.Tests) {
    Sum += Known(Test);
    Timed += Known(Test) > 0;
  }

  llvm::IntEqClasses Groups = inseparable(Chosen);
  std::vector<uint64_t> Weights(Groups.getNumClasses());
  for (auto [Position, Test] : llvm::enumerate(Chosen.Tests))
    if (Test.IsSelected)
      Weights[Groups[Position]] += Known(Test) ? Known(Test)
                                   : Timed     ? Sum / Timed
                                               : 1;

  // The longest first, each to the shard that has the least so far.
  auto Order = llvm::to_vector(llvm::seq<size_t>(0, Weights.size()));
  std::ranges::sort(Order, {},
                    [&](size_t I) { return std::pair(~Weights[I], I); });
  std::vector<uint64_t> Loads(Own.Count);
  std::vector<bool> IsOwn(Weights.size());
  for (size_t Group : Order) {
    auto Least = std::ranges::min_element(Loads);
    *Least += Weights[Group];
    IsOwn[Group] = Least - Loads.begin() == Own.Index - 1;
  }
  for (auto [Position, Test] : llvm::enumerate(Chosen.Tests))
    Test.IsSelected &= IsOwn[Groups[Position]];
  Chosen.RunAll &= Own.Count == 1;
  Chosen.ShardIndex = Own.Index;
  Chosen.ShardCount = Own.Count;
}

} // namespace tia
