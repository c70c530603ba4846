#include "selector/results/SharedEntries.h"
#include "selector/results/Transfer.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include <ctime>

namespace tia {

namespace {

struct FlatWithdrawal {
  Digest Id;
  uint64_t Time = 0;
};

struct FlatWithdrawals {
  uint64_t AllUntil = 0;
  std::vector<FlatWithdrawal> Items;
};

struct FlatPass {
  Digest Key;
  /// In FlatPassList::Used.
  uint32_t Used = 0;
  uint64_t Microseconds = 0, Time = 0;
  StringRef Entered;
  Digest TracedKey;
};

struct FlatTest {
  StringRef Name;
  std::vector<FlatPass> Passes;
};

struct FlatPassList {
  /// Each is the bytes of an Inputs.
  Strings Used;
  std::vector<FlatTest> Tests;
};

void fields(auto &Visit, Is<FlatWithdrawal> auto &W) { Visit(W.Id, W.Time); }

void fields(auto &Visit, Is<FlatWithdrawals> auto &W) {
  Visit(W.AllUntil, W.Items);
}

void fields(auto &Visit, Is<FlatPass> auto &P) {
  Visit(P.Key, P.Used, P.Microseconds, P.Time, P.Entered, P.TracedKey);
}

void fields(auto &Visit, Is<FlatTest> auto &T) { Visit(T.Name, T.Passes); }

void fields(auto &Visit, Is<FlatPassList> auto &L) { Visit(L.Used, L.Tests); }

Digest withdrawalId(StringRef Test, Digest Key) {
  return Digest::of({hashOf(Test), Key.Low, Key.High});
}

bool holdsPass(ArrayRef<Result> Passes, const Result &Wanted,
               const Withdrawals &Void) {
  return llvm::any_of(Passes, [&](const Result &Own) {
    return Own.Key == Wanted.Key && Own.Used == Wanted.Used && !Void.voids(Own);
  });
}

} // namespace

uint64_t Withdrawals::timeOf(StringRef Test, Digest Key) const {
  auto Known =
      Times.empty() ? Times.end() : Times.find(withdrawalId(Test, Key));
  return Known == Times.end() ? 0 : Known->second;
}

void Withdrawals::add(StringRef Test, Digest Key, uint64_t Time) {
  merge({{{withdrawalId(Test, Key), Time}}});
}

bool Withdrawals::merge(const Withdrawals &More) {
  bool HasNew = More.AllUntil > AllUntil;
  AllUntil = std::max(AllUntil, More.AllUntil);
  for (auto [Id, Time] : More.Times)
    if (uint64_t &Own = Times[Id]; Time > Own) {
      Own = Time;
      HasNew = true;
    }
  return HasNew;
}

std::string encodeWithdrawals(const Withdrawals &All) {
  FlatWithdrawals Flat{All.AllUntil};
  for (auto [Id, Time] : All.Times)
    Flat.Items.push_back({Id, Time});
  std::ranges::sort(Flat.Items, std::greater(), &FlatWithdrawal::Time);
  if (constexpr size_t Most = 100000; Flat.Items.size() > Most) {
    Flat.AllUntil = std::max(Flat.AllUntil, Flat.Items[Most].Time);
    Flat.Items.resize(Most);
  }
  return toBytes(Flat);
}

std::optional<Withdrawals> decodeWithdrawals(StringRef Bytes) {
  FlatWithdrawals Flat;
  if (!fromBytes(Bytes, Flat))
    return std::nullopt;
  Withdrawals All{.AllUntil = Flat.AllUntil};
  for (auto [Id, Time] : Flat.Items)
    All.Times[Id] = Time;
  return All;
}

std::shared_ptr<const Inputs> InputsPool::decode(StringRef Bytes) {
  auto [Own, IsNew] = Known.try_emplace(Bytes);
  if (Inputs Used;
      IsNew && fromBytes(Bytes, Used) && std::ranges::is_sorted(Used.Items))
    Own->second = std::make_shared<Inputs>(std::move(Used));
  return Own->second;
}

bool lacksAny(const PassList &Old, const PassList &New,
              const Withdrawals &Void) {
  for (const auto &[Name, Passes] : New)
    for (const Result &Pass : Passes)
      if (auto Known = Old.find(Name);
          !Void.voids(Pass) &&
          (Known == Old.end() || !holdsPass(Known->second, Pass, Void)))
        return true;
  return false;
}

PassList mergePasses(PassList Old, const PassList &New, const Withdrawals &Void,
                     size_t Versions) {
  PassList Merged;
  auto Add = [&](const PassList &More) {
    for (const auto &[Name, Passes] : More)
      for (const Result &Pass : Passes)
        if (!Void.voids(Pass))
          if (std::vector<Result> &Kept = Merged[Name];
              Kept.size() < Versions && !holdsPass(Kept, Pass, Void))
            Kept.push_back(Pass);
  };
  Add(New);
  // Such a test may have been renamed.
  constexpr uint64_t HalfYear = uint64_t{183} * 24 * 3600;
  std::erase_if(Old, [&](const auto &Test) {
    return !New.contains(Test.first) &&
           llvm::all_of(Test.second, [](const Result &Pass) {
             return Pass.Time < std::time(nullptr) - HalfYear;
           });
  });
  Add(Old);
  return Merged;
}

std::string encodePassList(const PassList &Passes) {
  size_t Versions = 1;
  for (const auto &Test : Passes)
    Versions = std::max(Versions, Test.second.size());
  for (;; Versions /= 2) {
    FlatPassList Flat;
    llvm::DenseMap<const Inputs *, uint32_t> Numbers;
    for (const auto &[Name, Own] : Passes) {
      FlatTest &Test = Flat.Tests.emplace_back(FlatTest{Name});
      for (const Result &Pass : ArrayRef(Own).take_front(Versions)) {
        auto [Known, IsNew] =
            Numbers.try_emplace(Pass.Used.get(), Flat.Used.size());
        if (IsNew)
          Flat.Used.push_back(toBytes(*Pass.Used));
        Test.Passes.push_back({Pass.Key, Known->second, Pass.Microseconds,
                               Pass.Time, Pass.Entered, Pass.TracedKey});
      }
    }
    if (std::string Bytes = toBytes(Flat);
        Versions == 1 || Bytes.size() <= LargestStoreEntry)
      return Bytes;
  }
}

std::optional<PassList> decodePassList(StringRef Bytes, InputsPool &Pool) {
  FlatPassList Flat;
  if (!fromBytes(Bytes, Flat))
    return std::nullopt;
  std::vector<std::shared_ptr<const Inputs>> Used;
  for (const std::string &Own : Flat.Used)
    if (!Used.emplace_back(Pool.decode(Own)))
      return std::nullopt;
  PassList Passes;
  for (const FlatTest &Test : Flat.Tests) {
    auto &[Name, Own] = *Passes.try_emplace(Passes.end(), Test.Name.str());
    Own.reserve(Test.Passes.size());
    for (const FlatPass &Pass : Test.Passes) {
      if (Pass.Used >= Used.size())
        return std::nullopt;
      Own.push_back({{"", Name},
                     Pass.Key,
                     ResultKind::Pass,
                     Used[Pass.Used],
                     Pass.Microseconds,
                     Pass.Time,
                     Pass.Entered.str(),
                     Pass.TracedKey});
    }
  }
  return Passes;
}

} // namespace tia
