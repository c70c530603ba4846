#include "selector/run/Jobs.h"
#include "selector/run/Schedule.h"
#include <set>

namespace tia {

std::vector<Job> planJobs(const Selection &Chosen, Scope Which,
                          const History &Past) {
  // Entries are in CTest's order within a program, and so are their addresses.
  std::map<std::pair<const Program *, const Entry *>, std::vector<size_t>> All;
  std::set<const Entry *> Whole;
  llvm::StringSet<> Fixtures;
  for (auto [Position, Test] : llvm::enumerate(Chosen.Tests))
    for (uint32_t Index : Test.Test->Entries)
      All[{Test.Owner, &Test.Owner->Entries[Index]}].push_back(Position);

  auto IsWanted = [&](size_t I) {
    return Which == Scope::All || Chosen.Tests[I].IsSelected;
  };
  auto IsNeeded = [&](StringRef Name) { return Fixtures.contains(Name); };
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const auto &[Key, Tests] : All) {
      const Entry &E = *Key.second;
      if (llvm::any_of(E.property("FIXTURES_SETUP"), IsNeeded) ||
          llvm::any_of(E.property("FIXTURES_CLEANUP"), IsNeeded))
        Whole.insert(&E);
      if (Whole.contains(&E) || llvm::any_of(Tests, IsWanted))
        for (const std::string &Name : E.property("FIXTURES_REQUIRED"))
          Grew |= Fixtures.insert(Name).second;
    }

  auto HasPassed = [&](size_t I) {
    auto Known = Past.find(Chosen.Tests[I].id());
    return Known == Past.end() || !Known->second.IsPending;
  };
  std::vector<Job> First, Later;
  for (auto &[Key, Tests] : All) {
    size_t Count = Tests.size();
    if (!Whole.contains(Key.second))
      llvm::erase_if(Tests, std::not_fn(IsWanted));
    auto Rest = llvm::partition(Tests, std::not_fn(HasPassed));
    std::sort(Tests.begin(), Rest);
    std::sort(Rest, Tests.end());
    // A set-up must not run twice.
    if (Whole.contains(Key.second) && Rest != Tests.begin())
      Rest = Tests.end();
    for (auto [Jobs, Part] :
         {std::pair(&First, std::vector(Tests.begin(), Rest)),
          std::pair(&Later, std::vector(Rest, Tests.end()))})
      if (!Part.empty())
        Jobs->push_back({Key.second, Part, Part.size() == Count});
  }
  llvm::append_range(First, Later);
  return First;
}

std::vector<Job> jobsInOrder(const Selection &Chosen) {
  std::vector<Job> Jobs = planJobs(Chosen, Scope::Selected), Ordered;
  schedule(llvm::to_vector(llvm::map_range(Jobs, std::mem_fn(&Job::Via))), 1,
           [&](size_t Index, StringRef) {
             Ordered.push_back(Jobs[Index]);
             return true;
           });
  return Ordered;
}

} // namespace tia
