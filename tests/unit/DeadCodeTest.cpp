// The parts of the search for dead code that need no compiler.
#include "indexer/record/Declarations.h"
#include "indexer/record/Words.h"
#include "selector/deadcode/FileRoles.h"
#include "tests/unit/Must.h"
#include "llvm/ADT/StringExtras.h"
#include <gtest/gtest.h>

namespace tia::dead {
namespace {

/// Those of a macro's definition are marked with `#`.
std::string wordsOf(StringRef Text) {
  Strings Found;
  scanWords(Text, [&](StringRef Word, WordPlace Place) {
    Found.push_back((Place == WordPlace::Code ? "" : "#") + Word.str());
  });
  return llvm::join(Found, " ");
}

TextSummary summaryOf(StringRef Text) {
  return scanWords(Text, [](StringRef, WordPlace) {});
}

TEST(Words, SkipCommentsAndLiterals) {
  EXPECT_EQ(wordsOf("a /* b */ c // d\ne"), "a c e");
  EXPECT_EQ(wordsOf(R"(a "b \" c" d '"' e "\\" f)"), "a d e f");
  EXPECT_EQ(wordsOf("a R\"x(b )\" c)x\" d"), "a d");
  EXPECT_EQ(wordsOf("1'000 a 0xff b"), "a b");
  EXPECT_EQ(wordsOf("#include <a/*b.h>\nc"), "c");
}

TEST(Words, SurviveTextThatIsNoCode) {
  EXPECT_EQ(wordsOf("it isn't\nb"), "it isn b");
  EXPECT_EQ(wordsOf("a /* b"), "a");
  EXPECT_EQ(wordsOf("a \"\\"), "a");
}

TEST(Words, KnowWhereAMacroEnds) {
  EXPECT_EQ(wordsOf("# define A b \\\r\n c\nd"), "#A #b #c d");
  EXPECT_EQ(wordsOf("#define A(x) #x\nd"), "#A #x #x d");
}

TEST(Words, AreSummedUpWithoutComments) {
  EXPECT_EQ(summaryOf("a b").Words, summaryOf("a /* c */\nb").Words);
  EXPECT_NE(summaryOf("a b").Words, summaryOf("b a").Words);
}

TEST(Words, OnlyAnIncludeGuardLeavesAFilePlain) {
  EXPECT_TRUE(summaryOf("#ifndef A\n#define A\nint a;\n#endif").IsPlain);
  EXPECT_FALSE(summaryOf("#define A\nint a;").IsPlain);
  EXPECT_FALSE(summaryOf("#if A\nint a;\n#endif").IsPlain);
  EXPECT_FALSE(summaryOf("#ifndef A\n#define A 1\n#endif\nint a;").IsPlain);
  EXPECT_FALSE(summaryOf("#ifdef A\nint a;\n#endif\n#define B").IsPlain);
}

TEST(FileRoles, TestsAreKnownByWholeWords) {
  for (StringRef Path : {"tests/a.cpp", "db_test.cc", "ParserTests", "test2.c"})
    EXPECT_TRUE(looksLikeTest(Path)) << Path.str();
  for (StringRef Path : {"latest.c", "src/attest.cpp", "contest/main.cpp"})
    EXPECT_FALSE(looksLikeTest(Path)) << Path.str();
}

Record unitWith(const Declarations &Found) {
  Record Unit;
  Unit.Files = {{"a.cpp", 1}};
  Unit.Declarations = encodeDeclarations(Found);
  return Unit;
}

Declarations oneFunction() {
  return {.Words = {"f"},
          .Entities = {{.Name = "f()",
                        .Words = {0},
                        .Extents = {{0, 2, 1, 3, true}},
                        .Used = {{0}, {0}}}}};
}

TEST(DeclarationsFormat, SurvivesEncoding) {
  Record Unit = unitWith(oneFunction());
  EXPECT_EQ(encodeDeclarations(must(decodeDeclarations(Unit))),
            Unit.Declarations);
}

TEST(DeclarationsFormat, RefusesDamage) {
  auto ProblemAfter = [](auto Damage) {
    Declarations Found = oneFunction();
    Damage(Found.Entities[0]);
    return toString(decodeDeclarations(unitWith(Found)).takeError());
  };
  EXPECT_EQ(ProblemAfter([](Entity &) {}), "");
  EXPECT_NE(ProblemAfter([](Entity &E) { E.Parent = 1; }), "");
  EXPECT_NE(ProblemAfter([](Entity &E) { E.Words = {1}; }), "");
  EXPECT_NE(ProblemAfter([](Entity &E) { E.Used.Entities = {1}; }), "");
  EXPECT_NE(ProblemAfter([](Entity &E) { E.Extents[0].File = 1; }), "");
  EXPECT_NE(ProblemAfter([](Entity &E) { E.Extents[0].LastLine = 1; }), "");
  EXPECT_NE(ProblemAfter([](Entity &E) { E.Extents.clear(); }), "");
}

TEST(DeclarationsFormat, RefusesAnotherVersion) {
  Record Unit = unitWith(oneFunction());
  ++Unit.Declarations[0];
  EXPECT_EQ(toString(decodeDeclarations(Unit).takeError()),
            "another version of the plugin made it");
}

} // namespace
} // namespace tia::dead
