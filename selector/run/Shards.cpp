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

std::vector<uint64_t> weightsOf(const Selection &Chosen,
                                const History &Durations) {
  std::vector<uint64_t> Weights;
  uint64_t Sum = 0, Timed = 0;
  for (const Decision &Test : Chosen.Tests) {
    auto Found = Durations.find(Test.id());
    Sum += Weights.emplace_back(
        Found == Durations.end() ? 0 : Found->second.Microseconds);
    Timed += Weights.back() > 0;
  }
  std::ranges::replace(Weights, 0, Timed ? Sum / Timed : 1);
  return Weights;
}

std::vector<size_t> dealOut(ArrayRef<uint64_t> Weights, size_t Count) {
  // The heaviest first, each to the part that has the least so far.
  auto Order = llvm::to_vector(llvm::seq<size_t>(0, Weights.size()));
  std::ranges::sort(Order, {},
                    [&](size_t I) { return std::pair(~Weights[I], I); });
  std::vector<uint64_t> Loads(Count);
  std::vector<size_t> Parts(Weights.size());
  for (size_t Item : Order) {
    auto Least = std::ranges::min_element(Loads);
    *Least += Weights[Item];
    Parts[Item] = Least - Loads.begin();
  }
  return Parts;
}

void keepShard(Selection &Chosen, Shard Own, ArrayRef<uint64_t> OfTests) {
  llvm::IntEqClasses Groups = inseparable(Chosen);
  std::vector<uint64_t> Weights(Groups.getNumClasses());
  for (auto [Position, Test] : llvm::enumerate(Chosen.Tests))
    if (Test.IsSelected)
      Weights[Groups[Position]] += OfTests[Position];

  std::vector<size_t> Shards = dealOut(Weights, Own.Count);
  for (auto [Position, Test] : llvm::enumerate(Chosen.Tests))
    Test.IsSelected &= Shards[Groups[Position]] == Own.Index - 1;
  Chosen.RunAll &= Own.Count == 1;
  Chosen.ShardIndex = Own.Index;
  Chosen.ShardCount = Own.Count;
}

/// The same for all shards of a job, even if their builds differ in a date.
static std::string splitKey(const Selection &Chosen, Shard Own,
                            const Workspace &Paths, bool Recalls) {
  std::vector<Hash> Words = {
      Own.Count, Recalls,
      hashOf(outputOf({{"git", "rev-parse", "HEAD^{tree}"}, Paths.Root})
                 .value_or(""))};
  for (const Decision &Test : Chosen.Tests)
    Words.insert(Words.end(),
                 {hashOf(Test.Owner->Path), hashOf(Test.Test->Name)});
  return storeKey("split", Digest::of(Words));
}

void keepSharedShard(Selection &Chosen, Shard Own, Session &Active,
                     bool Recalls) {
  SharedStore &Store = Active.results().Shared->Store;
  if (Store.Address.IsReadOnly || !Store.isLive() || Own.Count == 1)
    return keepShard(Chosen, Own, weightsOf(Chosen, Active.Base.Results));
  borrowDurations(Active);
  std::vector<uint64_t> Weights = weightsOf(Chosen, Active.Base.Results);
  for (auto [Weight, Known] : llvm::zip(Weights, lookUpIn(Active, Chosen)))
    Weight = Recalls && Known.pass() ? 1 : Weight;

  std::optional<std::string> Agreed = Store.agree(
      splitKey(Chosen, Own, Active.Opened.Paths, Recalls), toBytes(Weights));
  if (Agreed && fromBytes(*Agreed, Weights) &&
      Weights.size() == Chosen.Tests.size())
    return keepShard(Chosen, Own, Weights);
  Chosen.Notes.push_back({NoteKind::SplitUnknown, Store.Address.display()});
}

} // namespace tia
