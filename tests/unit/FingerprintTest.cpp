// What a fingerprint covers, without a baseline.
#include "selector/select/Fingerprint.h"
#include "tests/unit/Model.h"
#include "tests/unit/Must.h"
#include <gtest/gtest.h>

namespace tia {
namespace {

/// The test T.A calls `a`. The build also has the program `tool`.
class Fingerprinting : public testing::Test {
protected:
  Fingerprinting() {
    Tests.unit("test.cpp")
        .test("A", "a")
        .unit("lib.cpp")
        .define("a", 1)
        .define("b", 1);
    Tool.Executable.Path = "<build>/tool";
    Tool.define("main", 1).define("unused", 1);
  }

  Fingerprint current() const {
    Snapshot State = Tests.snapshot();
    State.Programs.insert(State.Programs.begin(), Tool.snapshot().Programs[0]);
    Settings Config = must(parseSettings(Yaml, SettingsFile));
    Layout Places{"build"};
    GraphCache Graphs(Config, Places);
    return Fingerprinter(State, Graphs).ofTests(State.Programs[1]).front();
  }

  bool differsAfter(llvm::function_ref<void()> Change) const {
    Digest Before = current().Value;
    Change();
    return current().Value != Before;
  }

  Model Tests, Tool;
  std::string Yaml;
};

TEST_F(Fingerprinting, CoversWhatTheTestReaches) {
  EXPECT_TRUE(differsAfter([&] { Tests.define("a", 2); }));
  EXPECT_FALSE(differsAfter([&] { Tests.define("b", 2); }));
  EXPECT_FALSE(differsAfter([&] { Tests.test("B", "b"); }));
}

TEST_F(Fingerprinting, CoversHowItIsBuiltAndRun) {
  EXPECT_TRUE(differsAfter([&] { Tests.lastUnit().Options = {"-O2"}; }));
  EXPECT_TRUE(
      differsAfter([&] { Tests.unitNamed("test.cpp").Options = {"-O2"}; }));
  EXPECT_TRUE(
      differsAfter([&] { Tests.Executable.Linked.Options = {"-static"}; }));
  EXPECT_TRUE(
      differsAfter([&] { Tests.lastUnit().Compiler = "Clang 22.1.0"; }));

  EXPECT_TRUE(differsAfter([&] { ++Tests.Tests[0].Invocation; }));
}

TEST_F(Fingerprinting, CoversTheOptionsOfInlineCopies) {
  Tests.define("a", 1, "copy")
      .unit("copies.cpp")
      .define("copy", 1, "", Linkage::Inline);
  EXPECT_TRUE(differsAfter([&] { Tests.lastUnit().Options = {"-O2"}; }));
}

TEST_F(Fingerprinting, CoversOnlyGlobalAndDeclaredFiles) {
  Yaml = "global: [all.txt]\ndepends: [{tests: [T.A], files: ['data/*']}]";
  Tests.define("a", 1, "fopen");
  EXPECT_TRUE(differsAfter([&] { Tests.file(".tia.yaml", 1); }));
  EXPECT_TRUE(differsAfter([&] { Tests.file("all.txt", 1); }));
  EXPECT_TRUE(differsAfter([&] { Tests.file("data/a.csv", 1); }));
  EXPECT_TRUE(differsAfter([&] { Tests.file("data/a.csv", 2); }));
  EXPECT_FALSE(differsAfter([&] { Tests.file("rates.csv", 1); }));
}

TEST_F(Fingerprinting, CoversOnlyDeclaredPrograms) {
  Tests.define("a", 1, "system");
  EXPECT_FALSE(differsAfter([&] { Tool.define("main", 2); }));
  Yaml = "depends: [{tests: [T.A], files: [build/tool]}]";
  EXPECT_TRUE(differsAfter([&] { Tool.define("main", 3); }));
  EXPECT_FALSE(differsAfter([&] { Tool.define("unused", 3); }));
}

TEST_F(Fingerprinting, SaysWhatElseTheTestMayUse) {
  Tests.define("b", 1, "system");
  EXPECT_EQ(current().Escapes.Bits, 0);
  Tests.define("a", 1, "fopen");
  EXPECT_TRUE(current().Escapes.has(Escape::Files));
  EXPECT_FALSE(current().Escapes.has(Escape::Programs));
  Tests.define("a", 1, "b");
  EXPECT_TRUE(current().Escapes.has(Escape::Programs));
}

TEST_F(Fingerprinting, SaysWhetherItCanBeTrusted) {
  Tests.symbol("b").Unhashable = true;
  EXPECT_TRUE(current().isTrusted());
  Tests.Executable.Linked.Source = LinkSource::None;
  EXPECT_FALSE(current().IsComplete);
  Tests.symbol("a").Unhashable = true;
  EXPECT_FALSE(current().IsHashable);
}

} // namespace
} // namespace tia
