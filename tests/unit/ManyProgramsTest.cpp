// Programs that share libraries are judged at once, on shared subgraphs. Each
// must get the answer that it would get alone.
#include "selector/report/Reasons.h"
#include "selector/select/Fingerprint.h"
#include "tests/unit/Model.h"
#include <gtest/gtest.h>
#include <random>

namespace tia {
namespace {

/// Any binary may define or call any name, so programs also override and call
/// back.
class RandomBuild {
public:
  explicit RandomBuild(unsigned Seed) : Random(Seed) {
    for (int I = 0; I < 5; ++I) {
      Model &Library = Libraries.emplace_back();
      Library.Executable = {"<build>/lib" + std::to_string(I) + ".so",
                            BinaryKind::SharedLibrary};
      addCode(Library, 12);
    }
    for (int I = 10; I < 34; ++I) {
      Model &Own = Programs.emplace_back();
      Own.Executable = {"<build>/test" + std::to_string(I)};
      addCode(Own, 3);
      for (const char *Name : {"A", "B", "C", "D"}) {
        Own.test(Name, anyName() + " " + anyName());
        Own.symbol(Name).Does = SideEffects::Plain;
      }
      Loads.push_back(Random() | Random());
    }
  }

  void edit() {
    for (Model *Owner : {&Libraries[Random() % Libraries.size()],
                         &Programs[Random() % Programs.size()]})
      for (Symbol &S : Owner->lastUnit().Symbols.edit())
        S.Body += Random() % 4 == 0;
  }

  Snapshot snapshot() const {
    std::vector<std::shared_ptr<const Binary>> Shared;
    Shared.reserve(Libraries.size());
    for (const Model &Library : Libraries)
      Shared.push_back(Library.snapshot().Programs[0].Binaries[0]);
    Snapshot State;
    for (auto [Own, Loaded] : llvm::zip(Programs, Loads)) {
      Program &Added = State.Programs.emplace_back(Own.snapshot().Programs[0]);
      for (auto [Bit, Library] : llvm::enumerate(Shared))
        if (Loaded >> Bit & 1)
          Added.Binaries.push_back(Library);
    }
    return State;
  }

private:
  std::string anyName() { return "f" + std::to_string(Random() % 60); }
  SlotCode anySlot() { return slotCode(Random() % 3, 1); }

  void addCode(Model &Owner, int Count) {
    Owner.unit(Owner.Executable.Path + ".cpp");
    for (int I = 0; I < Count; ++I) {
      std::string Name = anyName();
      Symbol &S =
          Owner.define(Name, 1, anyName() + " " + anyName()).symbol(Name);
      S.Does = SideEffects::Plain;
      if (Random() % 2)
        S.Tags = {anySlot(), anySlot()};
      else if (Random() % 2)
        S.Slots = {anySlot()};
    }
  }

  std::mt19937 Random;
  std::vector<Model> Libraries, Programs;
  /// For each program, a bit for each library.
  std::vector<size_t> Loads;
};

Strings reasonsFor(const Snapshot &Now, const Snapshot &Before) {
  Strings Reasons;
  for (const Decision &Test :
       selectTests(Now, {"base", {Before}}, Settings(), {}).Tests)
    Reasons.push_back((Test.IsSelected ? "+ " : "- ") + describe(Test.Why, {}));
  return Reasons;
}

TEST(ManyPrograms, EachGetsTheAnswerOfItsOwn) {
  size_t Selected = 0, BehindGates = 0;
  for (unsigned Seed = 0; Seed < 20; ++Seed) {
    RandomBuild Build(Seed);
    Snapshot Before = Build.snapshot();
    Build.edit();
    Snapshot Now = Build.snapshot();
    Strings Alone;
    for (auto [Is, Was] : llvm::zip(Now.Programs, Before.Programs))
      llvm::append_range(Alone, reasonsFor({{Is}}, {{Was}}));
    ASSERT_EQ(reasonsFor(Now, Before), Alone) << "seed " << Seed;
    for (StringRef Reason : Alone) {
      Selected += Reason.starts_with("+");
      BehindGates += Reason.contains("behind a virtual method");
    }
  }
  EXPECT_GT(Selected, 50U);
  EXPECT_GT(BehindGates, 50U);
}

std::vector<Fingerprint> fingerprintsOf(const Snapshot &State) {
  const Settings Config;
  const Layout Places;
  GraphCache Graphs(Config, Places);
  Fingerprinter Prints(State, Graphs);
  std::vector<Fingerprint> All;
  for (const Program &P : State.Programs)
    llvm::append_range(All, Prints.ofTests(P));
  return All;
}

TEST(ManyPrograms, FingerprintsDifferExactlyForTheSelected) {
  for (unsigned Seed = 0; Seed < 5; ++Seed) {
    RandomBuild Build(Seed);
    Snapshot Base = Build.snapshot();
    Build.edit();
    Snapshot Current = Build.snapshot();
    Selection Chosen = selectTests(Current, {"base", {Base}}, Settings(), {});
    for (auto [Test, Was, Is] : llvm::zip_equal(
             Chosen.Tests, fingerprintsOf(Base), fingerprintsOf(Current)))
      ASSERT_EQ(Test.IsSelected, Was.Value != Is.Value) << "seed " << Seed;
  }
}

TEST(ManyPrograms, FingerprintIsTheSumOfItsLeavesInAnyBatch) {
  Model Code;
  for (int I = 0; I < 150; ++I)
    Code.define("f" + std::to_string(I), I, "f" + std::to_string(I / 2))
        .test("T" + std::to_string(I), "f" + std::to_string(I));
  Snapshot State = Code.snapshot();
  const Program &Subject = State.Programs[0];
  const Settings Config;
  const Layout Places;
  GraphCache Graphs(Config, Places);
  Fingerprinter Prints(State, Graphs);
  ProgramGraph Graph = Graphs.graphOf(Subject, State, finestView(Subject));
  for (auto [Position, Whole] : llvm::enumerate(Prints.ofTests(Subject))) {
    Digest Sum;
    for (const Leaf &Own : Prints.leavesOf(Subject, &Graph, Position))
      Sum += Own.Value;
    ASSERT_EQ(Sum.hex(), Whole.Value.hex()) << "test " << Position;
  }
}

} // namespace
} // namespace tia
