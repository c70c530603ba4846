#include "selector/report/Summary.h"
#include "tests/unit/Model.h"
#include "tests/unit/Must.h"
#include "llvm/ADT/StringExtras.h"
#include <gtest/gtest.h>

namespace tia {
namespace {

using enum Linkage;

/// A and B call `a` and `b`; `a` calls `leaf`; Reads opens a file.
class Selecting : public testing::Test {
protected:
  Selecting() {
    Old.unit("test.cpp").test("A", "a").test("B", "b").test("Reads", "fopen");
    Old.unit("lib.cpp").define("a", 1, "leaf").define("b", 1);
    Old.define("leaf", 1);
    New = Old;
  }

  /// Makes the present state the baseline too.
  void commit() { Old = New; }

  std::string selected(StringRef Yaml = "") {
    Now = New.snapshot();
    SelectOptions How;
    How.Explain = [](const TestCase &) { return true; };
    Result = selectTests(Now, {"base", {Old.snapshot()}, Old.Results},
                         must(parseSettings(Yaml, SettingsFile)), How);
    Strings Names;
    for (const Decision &Test : Result.Tests)
      if (Test.IsSelected)
        Names.push_back(Test.Test->Name.substr(2));
    return llvm::join(Names, " ");
  }

  bool notes(StringRef Text) const {
    return StringRef(llvm::join(notesOf(Result, {}), "\n")).contains(Text);
  }

  std::string summary() const { return summaryOf(Result, {}); }

  Model Old, New;
  Snapshot Now;
  Selection Result;
};

TEST_F(Selecting, NothingChanged) {
  EXPECT_EQ(selected(), "");
  EXPECT_EQ(summary(), "nothing changed");
}

TEST_F(Selecting, ChangeSelectsWhatReachesItAndKeepsTheChain) {
  New.define("leaf", 2);
  EXPECT_EQ(selected(), "A");
  EXPECT_EQ(summary(), "1 function changed");
  Strings Chain;
  for (const Step &Link : Result.Tests[0].Chain)
    Chain.push_back(Link.Name);
  EXPECT_EQ(Chain, (Strings{"A", "a", "leaf"}));
}

TEST_F(Selecting, CyclesEnd) {
  New.define("leaf", 1, "a b");
  commit();
  New.define("b", 2);
  EXPECT_EQ(selected(), "A B");
}

TEST_F(Selecting, UnusedNewFunctionSelectsNothing) {
  New.define("fresh", 1, "leaf");
  EXPECT_EQ(selected(), "");
}

TEST_F(Selecting, NewAndPendingTests) {
  New.test("C", "b");
  Old.Results[{"<build>/unit_test", "T.B"}].IsPending = true;
  EXPECT_EQ(selected(), "B C");
}

TEST_F(Selecting, LocalNamesBelongToTheirUnit) {
  New.unit("other.cpp").define("leaf", 1, "", Local).test("C", "leaf");
  commit();
  New.define("leaf", 2, "", Local);
  EXPECT_EQ(selected(), "C");
}

TEST_F(Selecting, EachDefinitionOfANameCounts) {
  New.unit("weak.cpp").define("b", 7, "", Weak);
  EXPECT_EQ(selected(), "B");
  std::swap(Old, New);
  EXPECT_EQ(selected(), "B");
}

TEST_F(Selecting, EqualInlineCopyIsNoChange) {
  New.define("leaf", 1, "", Inline);
  commit();
  New.unit("more.cpp").define("leaf", 1, "", Inline);
  EXPECT_EQ(selected(), "");
  New.define("leaf", 2, "", Inline);
  EXPECT_EQ(selected(), "A");
}

TEST_F(Selecting, UnhashableCodeAlwaysCounts) {
  New.symbol("b").Unhashable = true;
  commit();
  EXPECT_EQ(selected(), "B");
  EXPECT_TRUE(notes("cannot hash"));
}

TEST_F(Selecting, OptionsCountForTheWholeUnit) {
  New.lastUnit().Options.emplace_back("-O2");
  EXPECT_EQ(selected(), "A B");
  EXPECT_TRUE(notes("-O2 was added"));
}

TEST_F(Selecting, StartUpBelongsToEveryTest) {
  New.initializer("leaf");
  EXPECT_EQ(selected(), "A B Reads");
  commit();
  EXPECT_EQ(selected(), "");
  New.define("leaf", 2);
  EXPECT_EQ(selected(), "A B Reads");
  EXPECT_FALSE(Result.RunAll);
}

TEST_F(Selecting, InitialiserOrderAndPriorityCount) {
  New.initializer("a").initializer("b");
  commit();
  std::vector<Initializer> &Calls = New.lastUnit().Initializers;
  std::swap(Calls[0], Calls[1]);
  EXPECT_EQ(selected(), "A B Reads");
  commit();
  Calls[0].Priority = 101;
  EXPECT_EQ(selected(), "A B Reads");
}

TEST_F(Selecting, UnknownTestDependsOnTheWholeProgram) {
  New.Tests.push_back({"T.Unknown"});
  commit();
  EXPECT_EQ(selected(), "");
  New.define("b", 2);
  EXPECT_EQ(selected(), "B Unknown");
}

TEST_F(Selecting, ForeignCodeIsOneNode) {
  New.test("C", "vendor").foreign({"vendor.o", 1, {"vendor"}, {"b"}});
  commit();
  New.Executable.Foreign[0].Content = 2;
  EXPECT_EQ(selected(), "C");
  EXPECT_TRUE(notes("vendor.o changed and has no record"));
  commit();
  New.define("b", 2);
  EXPECT_EQ(selected(), "B C");
}

TEST_F(Selecting, LinkOptionsSelectTheProgram) {
  New.Executable.Linked.Options = {"-Wl,-z,now"};
  EXPECT_EQ(selected(), "A B Reads");
}

TEST_F(Selecting, AnotherCompilerFallsBack) {
  New.lastUnit().Compiler = "Clang 22.1.0";
  EXPECT_EQ(selected(), "A B Reads");
  EXPECT_TRUE(Result.RunAll);
  EXPECT_TRUE(StringRef(summary()).contains("Clang 22.1.0"));
}

TEST_F(Selecting, LineNumbersByTheSetting) {
  New.symbol("a").AssertionLines = 5;
  New.symbol("b").OtherLines = 5;
  EXPECT_EQ(selected(), "B");
  EXPECT_EQ(selected("line_numbers: ignore"), "");
  EXPECT_EQ(selected("line_numbers: strict"), "A B");
}

TEST_F(Selecting, FilesByTheirClass) {
  New.file("README.md", 1).file("BUILD.bazel", 1).file("CMakeLists.txt", 1);
  EXPECT_EQ(selected(), "");
  New.file("rates.csv", 1);
  EXPECT_EQ(selected(), "Reads");
  EXPECT_EQ(selected("ignore: ['*.csv']"), "");
  EXPECT_EQ(selected("depends: [{tests: [T.B], files: [rates.csv]}]"), "B");
  EXPECT_EQ(selected("global: [rates.csv]"), "A B Reads");
  EXPECT_TRUE(Result.RunAll);
}

TEST_F(Selecting, LiteralMakesDocumentationData) {
  New.file("README.md", 1).lastUnit().Literals.emplace_back("../README.md");
  EXPECT_EQ(selected(), "Reads");
}

TEST_F(Selecting, ChangedSettingsRunAll) {
  New.file(".tia.yaml", 1);
  EXPECT_EQ(selected("ignore: ['**']"), "A B Reads");
}

TEST_F(Selecting, AlwaysRunAndIgnoreSymbols) {
  New.define("leaf", 2);
  EXPECT_EQ(selected("always_run: ['*.B']\nignore_symbols: [leaf]"), "B");
}

TEST_F(Selecting, CompositionRoot) {
  New.define("b", 1, "leaf").marker("b", MarkerKind::CompositionRoot);
  commit();
  New.define("leaf", 2);
  EXPECT_EQ(selected(), "A");
  EXPECT_TRUE(notes("This can hide a failure"));
  // With every way to it behind a root, the change must still be tested.
  EXPECT_EQ(selected("composition_roots: [a]"), "A B");
  commit();
  New.define("b", 2, "leaf");
  EXPECT_EQ(selected(), "B");
}

TEST_F(Selecting, EqualCopyOfALocalIsNoChange) {
  New.define("leaf", 1, "helper", Inline).define("helper", 1, "", Local);
  commit();
  New.unit("more.cpp")
      .define("helper", 1, "", Local)
      .define("leaf", 1, "helper", Inline);
  EXPECT_EQ(selected(), "");
  New.symbol("helper").Body = 2;
  EXPECT_EQ(selected(), "A");
}

TEST_F(Selecting, LocalsOfOneNameSwapBodies) {
  auto Define = [](Model &In, Hash First, Hash Second) {
    In.unit("c.cpp")
        .define("helper", First, "", Local)
        .define("c", 1, "helper");
    In.unit("d.cpp")
        .define("helper", Second, "", Local)
        .define("d", 1, "helper")
        .test("C", "c d");
  };
  Define(Old, 1, 2);
  Define(New, 2, 1);
  EXPECT_EQ(selected(), "C");
}

TEST_F(Selecting, FirstCopyOfAFrameworksInlineFunctionIsNoChange) {
  New.foreign({"/usr/lib/libgtest.a(all.o)", 1, {"size"}, {}, {}, true});
  commit();
  New.define("size", 1, "count", Inline).symbol("size").Line = 0;
  New.define("count", 1, "", Inline).symbol("count").Line = 0;
  EXPECT_EQ(selected(), "");
  // The linker may give the framework this copy.
  commit();
  New.symbol("count").Body = 2;
  EXPECT_EQ(selected(), "A B Reads");
}

TEST_F(Selecting, InlineCopyGetsOptionsThatOtherUnitsHave) {
  New.unit("fast.cpp").define("other", 1, "", Inline).lastUnit().Options = {
      "-O2"};
  New.unit("slow.cpp").define("other", 1, "", Inline);
  New.unit("moved.cpp").define("copy", 1, "", Inline);
  New.unit("user.cpp").test("C", "copy");
  Old = New;
  New.unitNamed("moved.cpp").Options = {"-O2"};
  EXPECT_EQ(selected(), "C");
}

TEST_F(Selecting, LeafThatComesOrGoesIsNamed) {
  New.foreign({"/usr/lib/libm.so.6", 1, {"sin"}});
  EXPECT_EQ(selected(), "A B Reads");
  EXPECT_EQ(Result.Tests[0].Why.Kind, Cause::NodeNowReached);
  EXPECT_EQ(Result.Tests[0].Why.Subject, "/usr/lib/libm.so.6");
  std::swap(Old, New);
  EXPECT_EQ(selected(), "A B Reads");
  EXPECT_EQ(Result.Tests[0].Why.Kind, Cause::NodeNoLongerReached);
}

TEST_F(Selecting, DeepChainNeedsNoStack) {
  std::vector<Symbol> &Symbols = New.lastUnit().Symbols.edit();
  New.symbol("b").Edges = {static_cast<SymbolIndex>(Symbols.size())};
  for (int Depth = 0; Depth < 200000; ++Depth)
    Symbols.push_back(
        {.Name = "f" + std::to_string(Depth),
         .Link = Strong,
         .Edges = {static_cast<SymbolIndex>(Symbols.size() + 1)}});
  Symbols.back().Edges.clear();
  commit();
  Symbols.back().Body = 2;
  EXPECT_EQ(selected(), "B");
}

} // namespace
} // namespace tia
