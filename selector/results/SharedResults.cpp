#include "selector/results/SharedResults.h"
#include "llvm/ADT/STLExtras.h"
#include <ctime>

namespace tia {

SharedResults::SharedResults(SharedStore Opened,
                             ArrayRef<SharedProgram> Programs)
    : Store(std::move(Opened)) {
  Strings Keys;
  for (const SharedProgram &P : Programs) {
    constexpr size_t States = 64, Room = 2048;
    size_t Versions = std::clamp<size_t>(Room / P.TestCount, 8, 64);
    Hash Path = hashOf(P.Path);
    Slot &Own = ByProgram[P.Path];
    Own.Shelves = {
        Shelf{storeKey("passes", Digest::of({Path, P.Configuration})),
              Versions},
        Shelf{storeKey("state", Digest::of({Path, P.Configuration,
                                            P.State.Low % States})),
              Versions / 2}};
    Own.WithdrawnKey = storeKey("withdrawn", Digest::of({Path}));
    Keys.insert(Keys.end(),
                {Own.Shelves[0].Key, Own.Shelves[1].Key, Own.WithdrawnKey});
  }
  std::optional<std::vector<StoreEntry>> Found = Store.get(Keys);
  for (size_t I = 0; Found && I < Programs.size(); ++I) {
    Slot &Own = ByProgram[Programs[I].Path];
    readShelf(Own.Shelves[0], (*Found)[3 * I]);
    readShelf(Own.Shelves[1], (*Found)[3 * I + 1]);
    Own.HasWithdrawals = readWithdrawals(Own, (*Found)[3 * I + 2]);
  }
}

void SharedResults::readShelf(Shelf &Own, const StoreEntry &Entry) {
  std::optional<PassList> Passes = Entry.Is == StoreEntry::Present
                                       ? decodePassList(Entry.Bytes, Pool)
                                       : PassList();
  if (!Passes)
    Store.note(StoreProblem::Damaged, Entry.Key);
  Own.Passes = std::move(Passes).value_or(PassList());
}

bool SharedResults::readWithdrawals(Slot &Own, const StoreEntry &Entry) {
  std::optional<Withdrawals> Stored = Entry.Is == StoreEntry::Absent
                                          ? Withdrawals()
                                          : decodeWithdrawals(Entry.Bytes);
  if (Stored) {
    Own.Withdrawn.merge(*Stored);
    return Stored->merge(Own.Withdrawn);
  }
  Store.note(StoreProblem::Damaged, Entry.Key);
  // It may have withdrawn any pass that was there at the first look.
  if (Own.HasWithdrawals && Own.Withdrawn.AllUntil)
    return true;
  uint64_t &Until = Own.Withdrawn.AllUntil = std::time(nullptr);
  for (const Shelf &On : Own.Shelves)
    for (const auto &Test : On.Passes)
      for (const Result &Pass : Test.second)
        Until = std::max(Until, Pass.Time);
  return true;
}

std::vector<Result> SharedResults::find(const TestId &Test, Digest Key) const {
  const Slot &Own = ByProgram.at(Test.Program);
  std::vector<Result> Found;
  for (const Shelf &On : Own.Shelves)
    if (auto Known = On.Passes.find(Test.Name); Known != On.Passes.end())
      for (const Result &Pass : Known->second)
        if ((Pass.Key == Key || !Pass.Entered.empty()) &&
            !Own.Withdrawn.voids(Pass) &&
            llvm::none_of(Found, [&](const Result &Other) {
              return Other.Key == Pass.Key && Other.Used == Pass.Used;
            }))
          Found.emplace_back(Pass).Test = Test;
  return Found;
}

uint64_t SharedResults::microsecondsOf(const TestId &Test) const {
  const PassList &Latest = ByProgram.at(Test.Program).Shelves[0].Passes;
  auto Known = Latest.find(Test.Name);
  constexpr uint64_t Week = uint64_t{7} * 24 * 3600 * 1000000;
  return Known == Latest.end() || Known->second.empty()
             ? 0
             : std::clamp<uint64_t>(Known->second[0].Microseconds, 1, Week);
}

uint64_t SharedResults::withdrawnAt(const TestId &Test, Digest Key) const {
  return ByProgram.at(Test.Program).Withdrawn.timeOf(Test.Name, Key);
}

uint64_t SharedResults::earliestTime(const TestId &Test, Digest Key) const {
  return 1 + std::max(withdrawnAt(Test, Key),
                      ByProgram.at(Test.Program).Withdrawn.AllUntil);
}

void SharedResults::offer(const Result &Pass) {
  std::shared_ptr<const Inputs> &Used = Pooled[Pass.Used];
  if (!Used)
    Used = Pool.intern(*Pass.Used);
  (ByProgram.at(Pass.Test.Program).Offered[Pass.Test.Name] = {Pass})[0].Used =
      Used;
}

void SharedResults::withdraw(const Result &Pass) {
  Slot &Own = ByProgram.at(Pass.Test.Program);
  Own.Withdrawn.add(Pass.Test.Name, Pass.Key,
                    std::max<uint64_t>(Pass.Time, std::time(nullptr)));
  Own.HasWithdrawals = true;
}

void SharedResults::publishWithdrawals(ArrayRef<Slot *> Slots) {
  Strings Keys;
  for (const Slot *Own : Slots)
    Keys.push_back(Own->WithdrawnKey);
  auto Change = [&](ArrayRef<StoreEntry> Found) {
    std::vector<StoreEntry> New;
    for (auto [Own, Entry] : llvm::zip(Slots, Found))
      if (readWithdrawals(*Own, Entry))
        New.push_back({Entry.Key, encodeWithdrawals(Own->Withdrawn)});
    return New;
  };
  Store.amend(Keys, Change, SharedStore::Care::Patient);
}

/// Whether the shelf lacks a pass, or still has one that is withdrawn. Taking
/// that off is a second guard, in case the store evicts the withdrawal.
static bool needsWriting(const PassList &Stored, const PassList &Offered,
                         const Withdrawals &Void, bool HasWithdrawals) {
  return lacksAny(Stored, Offered, Void) ||
         (HasWithdrawals && llvm::any_of(Stored, [&](const auto &Test) {
            return llvm::any_of(Test.second,
                                [&](const Result &R) { return Void.voids(R); });
          }));
}

void SharedResults::publishPasses(ArrayRef<Slot *> Slots) {
  Strings Keys;
  for (const Slot *Own : Slots)
    Keys.insert(Keys.end(), {Own->Shelves[0].Key, Own->Shelves[1].Key});
  // By key, what the entry held when it was last found to be complete.
  llvm::StringMap<Hash> Complete;
  auto Change = [&](ArrayRef<StoreEntry> Found) {
    std::vector<StoreEntry> New;
    for (auto [Position, Entry] : llvm::enumerate(Found)) {
      Slot &Own = *Slots[Position / 2];
      Shelf &On = Own.Shelves[Position % 2];
      if (Complete.lookup(Entry.Key) == hashOf(Entry.Bytes))
        continue;
      readShelf(On, Entry);
      if (!needsWriting(On.Passes, Own.Offered, Own.Withdrawn,
                        Own.HasWithdrawals))
        continue;
      On.Passes = mergePasses(std::move(On.Passes), Own.Offered, Own.Withdrawn,
                              On.Versions);
      New.push_back({Entry.Key, encodePassList(On.Passes)});
      Complete[Entry.Key] = hashOf(New.back().Bytes);
    }
    return New;
  };
  Store.amend(Keys, Change, SharedStore::Care::Quick);
}

void SharedResults::publish(std::optional<StringRef> Only) {
  std::vector<Slot *> Withdrawing, Offering;
  for (auto &[Path, Own] : ByProgram) {
    if (Only && *Only != Path)
      continue;
    if (Own.HasWithdrawals)
      Withdrawing.push_back(&Own);
    if (llvm::any_of(Own.Shelves, [&](const Shelf &On) {
          return needsWriting(On.Passes, Own.Offered, Own.Withdrawn,
                              Own.HasWithdrawals);
        }))
      Offering.push_back(&Own);
  }
  Store.renewPatience();
  publishWithdrawals(Withdrawing);
  publishPasses(Offering);
  for (Slot *Own : Withdrawing)
    Own->HasWithdrawals = false;
}

} // namespace tia
