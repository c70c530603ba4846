#include "selector/run/Jobs.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "llvm/ADT/DenseSet.h"

namespace tia {

bool Job::canBeNarrowed() const {
  return Cases && Via->TakesLauncher &&
         Via->JudgedBy <= Criterion::ForbiddenOutput &&
         Cases->withReport(*Via, Via->Run, "").has_value();
}

std::vector<CaseCommand> Job::commandFor(const Selection &Chosen,
                                         ArrayRef<size_t> Some,
                                         const std::string &Prefix) const {
  Strings Names = namesOf(Chosen, Some);
  if (Some.size() == AllTests.size() &&
      !(Cases && Cases->statusOfSoloSkip() && canBeNarrowed()))
    return {{Via->Run, Names}};
  std::vector<CaseCommand> Commands;
  for (const Strings &Part :
       Cases->perProcess(Names, namesOf(Chosen, AllTests)))
    Commands.push_back({Cases->narrowed(Via->Run, Part, Prefix), Part});
  return Commands;
}

std::vector<Command> Job::commandsToPrint(const Selection &Chosen) const {
  // A shell would take a skip for a failure.
  if (Cases->statusOfSoloSkip().value_or(0) != 0)
    return {Via->Run};
  std::vector<Command> Commands;
  Strings All = namesOf(Chosen, AllTests);
  for (const Strings &Batch : inBatches(namesOf(Chosen, Tests)))
    for (const Strings &Part : Cases->perProcess(Batch, All))
      Commands.push_back(Cases->narrowed(Via->Run, Part, ""));
  return Commands;
}

Strings namesOf(const Selection &Chosen, ArrayRef<size_t> Positions) {
  Strings Names;
  for (size_t Position : Positions)
    Names.push_back(Chosen.Tests[Position].Test->Name);
  return Names;
}

JobPlanner::JobPlanner(const Selection &Chosen) : Chosen(Chosen) {
  for (auto [Position, Test] : llvm::enumerate(Chosen.Tests))
    for (uint32_t Index : Test.Test->Entries) {
      const Entry *Via = &Test.Owner->Entries[Index];
      auto [Known, IsNew] = ByEntry.try_emplace(Via, Entries.size());
      if (IsNew)
        Entries.push_back(
            {Test.Owner, Via,
             Test.Test->IsWholeEntry ? nullptr : Test.Owner->Cases.get()});
      Entries[Known->second].AllTests.push_back(Position);
    }
  std::ranges::sort(Entries, {}, [](const Job &J) {
    return std::pair(J.Via->Position, J.AllTests.front());
  });
  for (auto [Index, Whole] : llvm::enumerate(Entries)) {
    Whole.Tests = Whole.AllTests;
    ByEntry[Whole.Via] = Index;
    ByName[Whole.Via->Name].push_back(Index);
    for (const std::string &Name : Whole.Via->CleanUps)
      ByCleanUp[Name].push_back(Index);
    Needed.insert(Whole.Via->Prerequisites.begin(),
                  Whole.Via->Prerequisites.end());
  }
}

std::vector<Job>
JobPlanner::plan(llvm::function_ref<bool(size_t)> IsWanted) const {
  std::vector<Job> Wanted;
  for (Job Own : Entries) {
    llvm::erase_if(Own.Tests, std::not_fn(IsWanted));
    if (Own.Tests.empty())
      continue;
    if (Own.isNarrowed() && !Own.canBeNarrowed())
      Own.Tests = Own.AllTests;
    Wanted.push_back(std::move(Own));
  }
  return complete(std::move(Wanted));
}

std::vector<Job> JobPlanner::planSelected() const {
  return plan([&](size_t I) { return Chosen.Tests[I].IsSelected; });
}

std::vector<Job> JobPlanner::complete(std::vector<Job> Wanted) const {
  std::map<size_t, Job> Jobs;
  std::vector<size_t> Work;
  for (Job &Own : Wanted)
    Jobs[Work.emplace_back(ByEntry.at(Own.Via))] = std::move(Own);

  auto Need = [&](ArrayRef<size_t> Indices) {
    for (size_t Index : Indices) {
      auto [Known, IsNew] = Jobs.try_emplace(Index, Entries[Index]);
      Known->second.Tests = Known->second.AllTests;
      if (IsNew)
        Jobs[Work.emplace_back(Index)].IsSupport = true;
    }
  };
  // A clean-up that is itself under test must meet what it would have met.
  for (size_t Index : std::vector(Work))
    Need(ByCleanUp.lookup(Entries[Index].Via->Name));
  while (!Work.empty()) {
    const Entry &Via = *Entries[Work.back()].Via;
    Work.pop_back();
    for (const std::string &Name :
         llvm::concat<const std::string>(Via.Prerequisites, Via.CleanUps))
      Need(ByName.lookup(Name));
  }

  // Depth first, with a stack, since a chain of DEPENDS can be very long.
  std::vector<Job> Ordered;
  llvm::DenseSet<size_t> Entered;
  std::vector<std::pair<size_t, bool>> Stack;
  for (size_t Index : llvm::reverse(llvm::make_first_range(Jobs)))
    Stack.emplace_back(Index, false);
  while (!Stack.empty()) {
    auto [Index, IsReady] = Stack.back();
    Stack.pop_back();
    if (IsReady)
      Ordered.push_back(std::move(Jobs[Index]));
    if (IsReady || !Jobs.contains(Index) || !Entered.insert(Index).second)
      continue;
    Stack.emplace_back(Index, true);
    const Entry &Via = *Entries[Index].Via;
    for (size_t Earlier : ByCleanUp.lookup(Via.Name))
      Stack.emplace_back(Earlier, false);
    for (const std::string &Name : Via.Prerequisites)
      for (size_t Earlier : ByName.lookup(Name))
        Stack.emplace_back(Earlier, false);
  }
  return Ordered;
}

bool JobPlanner::hasExactFilter(const Job &Narrowed) const {
  auto Scratch = llvm::expectedToOptional(ScratchFolder::create());
  if (!Scratch)
    return false;
  Strings Wanted = namesOf(Chosen, Narrowed.Tests),
          All = namesOf(Chosen, Narrowed.AllTests);
  const Framework &Cases = *Narrowed.Cases;
  return llvm::all_of(Cases.perProcess(Wanted, All), [&](const Strings &Part) {
    auto Matched = llvm::expectedToOptional(
        Cases.matchedBy(Narrowed.Via->Run, Part, (*Scratch)->Path + "/filter"));
    return Matched && std::ranges::includes(*Matched, Part) &&
           std::ranges::includes(All, *Matched);
  });
}

void JobPlanner::widenInexact(llvm::MutableArrayRef<Job> Jobs,
                              unsigned Threads) const {
  inParallel(Jobs.size(), Threads, [&](size_t I) {
    if (Jobs[I].isNarrowed() && !hasExactFilter(Jobs[I]))
      Jobs[I].Tests = Jobs[I].AllTests;
  });
}

} // namespace tia
