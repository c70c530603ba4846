#include "selector/run/Schedule.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include <condition_variable>
#include <list>
#include <set>
#include <thread>

namespace tia {
namespace {

class Scheduler {
public:
  Scheduler(ArrayRef<const Entry *> Entries, unsigned Jobs)
      : Entries(Entries), Jobs(Jobs), FreeSlots(Jobs) {
    for (auto [Index, E] : llvm::enumerate(Entries)) {
      Waiting.push_back(Index);
      count(*E, +1);
    }
  }

  void work(llvm::function_ref<bool(size_t, StringRef)> Run) {
    std::unique_lock Lock(Mutex);
    while (!Waiting.empty()) {
      auto Next = llvm::find_if(
          Waiting, [&](size_t I) { return canStart(*Entries[I]); });
      // With nothing running, only a cycle of dependencies can block.
      if (Next == Waiting.end() && FreeSlots == Jobs)
        Next = Waiting.begin();
      if (Next == Waiting.end()) {
        Changed.wait(Lock);
        continue;
      }
      size_t Index = *Next;
      Waiting.erase(Next);
      const Entry &E = *Entries[Index];
      StringRef Broken;
      for (const std::string &Name : E.property("FIXTURES_REQUIRED"))
        if (FailedFixtures.contains(Name))
          Broken = Name;
      FreeSlots -= slotsFor(E);
      Running.insert(&E);
      for (const std::string &Name : E.property("RESOURCE_LOCK"))
        Locks.insert(Name);

      Lock.unlock();
      bool Passed = Run(Index, Broken);
      Lock.lock();

      FreeSlots += slotsFor(E);
      Running.erase(&E);
      for (const std::string &Name : E.property("RESOURCE_LOCK"))
        Locks.erase(Name);
      for (const std::string &Name : E.property("FIXTURES_SETUP"))
        if (!Passed)
          FailedFixtures.insert(Name);
      count(E, -1);
      Changed.notify_all();
    }
  }

private:
  void count(const Entry &E, int Change) {
    Unfinished[E.Name] += Change;
    for (const std::string &Name : E.property("FIXTURES_SETUP"))
      SettingUp[Name] += Change;
    for (const std::string &Name : E.property("FIXTURES_REQUIRED"))
      Requiring[Name] += Change;
  }

  unsigned slotsFor(const Entry &E) const {
    // tia hands out no resources, so such a test gets the whole machine.
    if (E.has("RUN_SERIAL") || E.has("RESOURCE_GROUPS"))
      return Jobs;
    unsigned Wanted = 1;
    if (E.has("PROCESSORS"))
      llvm::to_integer(E.property("PROCESSORS").front(), Wanted);
    return std::clamp(Wanted, 1U, Jobs);
  }

  bool canStart(const Entry &E) const {
    auto WaitsFor = [&](StringRef Property, const llvm::StringMap<int> &Open) {
      return llvm::any_of(E.property(Property), [&](StringRef Name) {
        return Open.lookup(Name) > 0;
      });
    };
    return slotsFor(E) <= FreeSlots && !Running.contains(&E) &&
           !WaitsFor("DEPENDS", Unfinished) &&
           !WaitsFor("FIXTURES_REQUIRED", SettingUp) &&
           !WaitsFor("FIXTURES_CLEANUP", SettingUp) &&
           !WaitsFor("FIXTURES_CLEANUP", Requiring) &&
           llvm::none_of(E.property("RESOURCE_LOCK"),
                         [&](StringRef Name) { return Locks.contains(Name); });
  }

  ArrayRef<const Entry *> Entries;
  const unsigned Jobs;
  std::mutex Mutex;
  std::condition_variable Changed;
  std::list<size_t> Waiting;
  unsigned FreeSlots;
  /// An entry may be listed twice, and never runs beside itself.
  std::set<const Entry *> Running;
  /// How many entries have yet to end, by their own name or their fixture's.
  llvm::StringMap<int> Unfinished, SettingUp, Requiring;
  llvm::StringSet<> Locks, FailedFixtures;
};

} // namespace

void schedule(ArrayRef<const Entry *> Entries, unsigned Jobs,
              llvm::function_ref<bool(size_t, StringRef)> Run) {
  Scheduler Shared(Entries, std::max(Jobs, 1U));
  std::vector<std::jthread> Workers;
  for (size_t I = 1; I < std::min<size_t>(Jobs, Entries.size()); ++I)
    Workers.emplace_back([&] { Shared.work(Run); });
  Shared.work(Run);
}

} // namespace tia
