#include "selector/frameworks/RecordedCases.h"

namespace tia {

namespace {

class RootsInTables : public RootFinder {
public:
  TestRoots find(StringRef Test) const override { return Known.lookup(Test); }

  llvm::StringMap<TestRoots> Known;
};

} // namespace

bool RecordedCases::isUsedBy(const Program &Subject) const {
  // A library may hold cases that this program never runs.
  for (const auto &Unit : Subject.Binaries.front()->Units)
    for (const Registration &R : Unit->Registrations)
      if (R.Kind == Kind ||
          (R.Kind == RegistrationKind::UnknownCases && R.Suite == name()))
        return true;
  return false;
}

bool RecordedCases::readCases(const Program &Subject) {
  std::vector<const Registration *> Cases;
  for (const auto &B : Subject.Binaries)
    for (const auto &Unit : B->Units)
      for (const Registration &R : Unit->Registrations)
        if (R.Kind == Kind && Cases.emplace_back(&R)->Suite.empty())
          WithoutSuite.insert(R.Name);
  for (const Registration *R : Cases)
    Listed.insert(nameOf(R->Suite, R->Name));
  IsComplete = notesOn(name(), RegistrationKind::UnknownCases, Subject).empty();
  return IsComplete;
}

std::string RecordedCases::nameOf(StringRef Suite, StringRef Name) const {
  return WithoutSuite.contains(Name) ? Name.str() : (Suite + "/" + Name).str();
}

std::unique_ptr<RootFinder> RecordedCases::indexRoots(ArrayRef<TestRoot> Roots,
                                                      const CodeView &) const {
  auto Finder = std::make_unique<RootsInTables>();
  for (auto [Index, Root] : llvm::enumerate(Roots)) {
    if (Root.Registered->Kind != Kind)
      continue;
    TestRoots &Own =
        Finder->Known[nameOf(Root.Registered->Suite, Root.Registered->Name)];
    Own.Nodes.push_back(Root.Node);
    if (Index + 1 < Roots.size() &&
        Roots[Index + 1].Registered->Kind == RegistrationKind::CaseTable)
      Own.TableEdges.emplace_back(Roots[Index + 1].Node, Root.Node);
  }
  return Finder;
}

} // namespace tia
