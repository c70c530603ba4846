#include "selector/select/Prerequisites.h"

namespace tia {

/// 0 if the newest of the baseline's states has tested it.
static size_t ageOf(const Program &Subject, const Baseline &Base) {
  return llvm::find_if(Base.States,
                       [&](const Snapshot &State) {
                         const Program *Old = State.find(Subject.Path);
                         return Old && Old->IsUnderTest;
                       }) -
         Base.States.begin();
}

void followPrerequisites(llvm::MutableArrayRef<Decision> Tests,
                         const Baseline &Base) {
  // By what they need: an entry's name, or a case of their own program.
  using Need = std::pair<const Program *, StringRef>;
  std::map<Need, std::vector<Decision *>> Waiting;
  std::vector<Decision *> Work;
  for (Decision &Test : Tests) {
    if (Test.IsSelected)
      Work.push_back(&Test);
    for (uint32_t Index : Test.Test->Entries)
      for (StringRef Name : Test.Owner->Entries[Index].Prerequisites)
        Waiting[{nullptr, Name}].push_back(&Test);
    for (StringRef Name : Test.Test->Prerequisites)
      Waiting[{Test.Owner, Name}].push_back(&Test);
  }
  auto Release = [&](Need Changed, auto Counts) {
    if (auto Found = Waiting.find(Changed); Found != Waiting.end())
      llvm::erase_if(Found->second, [&](Decision *Test) {
        if (!Test->IsSelected && Counts(*Test)) {
          Test->select({Cause::Prerequisite, Changed.second.str()});
          Work.push_back(Test);
        }
        return Test->IsSelected;
      });
  };

  // After `tia run -R write`, nothing selects `write` any more.
  if (Base.States.size() > 1)
    for (const Decision &Test : Tests)
      for (uint32_t Index : Test.Test->Entries)
        Release({nullptr, Test.Owner->Entries[Index].Name},
                [&](const Decision &Later) {
                  return ageOf(*Later.Owner, Base) > ageOf(*Test.Owner, Base);
                });
  auto Always = [](const Decision &) { return true; };
  while (!Work.empty()) {
    const Decision &Test = *Work.back();
    Work.pop_back();
    Release({Test.Owner, Test.Test->Name}, Always);
    for (uint32_t Index : Test.Test->Entries)
      Release({nullptr, Test.Owner->Entries[Index].Name}, Always);
  }
}

} // namespace tia
