#include "selector/run/Shards.h"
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

/// Tests that CTest orders with DEPENDS need the same machine.
static llvm::IntEqClasses inseparable(ArrayRef<Decision> Tests) {
  llvm::IntEqClasses Groups(Tests.size());
  llvm::StringMap<std::vector<unsigned>> ByEntry;
  for (auto [Position, Test] : llvm::enumerate(Tests))
    for (uint32_t Index : Test.Test->Entries)
      if (Test.IsSelected)
        ByEntry[Test.Owner->Entries[Index].Name].push_back(Position);
  for (auto [Position, Test] : llvm::enumerate(Tests))
    for (uint32_t Index : Test.Test->Entries) {
      // CTest adds fixtures to DEPENDS, but each shard runs its own.
      const Entry &E = Test.Owner->Entries[Index];
      for (const std::string &Name : E.property("DEPENDS"))
        for (unsigned Other : ByEntry.lookup(Name))
          if (Test.IsSelected && !E.has("FIXTURES_CLEANUP") &&
              llvm::none_of(Tests[Other].Test->Entries, [&](uint32_t I) {
                return Tests[Other].Owner->Entries[I].has("FIXTURES_SETUP");
              }))
            Groups.join(Position, Other);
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

  llvm::IntEqClasses Groups = inseparable(Chosen.Tests);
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
  Chosen.Reason = ("shard " + Twine(Own.Index) + " of " + Twine(Own.Count) +
                   "; " + Chosen.Reason)
                      .str();
}

} // namespace tia
