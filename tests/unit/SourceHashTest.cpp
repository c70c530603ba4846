// Pairs of C++ snippets, compiled by the real Clang with the real plugin.
#include "tests/unit/Compile.h"
#include "tests/unit/Pairs.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {
namespace {

/// Whether anything that `f` reaches has another name or hash. Flags may be a
/// pair too.
bool closureDiffers(StringRef Pair, StringRef Flags = "") {
  auto Closure = [](const Record &Unit) {
    std::map<std::string, Hash> Reached;
    Strings Work = {"f"};
    while (!Work.empty()) {
      std::string Name = std::move(Work.back());
      Work.pop_back();
      if (Reached.try_emplace(Name, hashOfSymbol(Unit, Name)).second)
        for (SymbolIndex Edge : symbolNamed(Unit, Name).Edges)
          if (Unit.Symbols[Edge].Link != Linkage::Undefined)
            Work.push_back(Unit.Symbols[Edge].Name);
    }
    return Reached;
  };
  std::string Head = "extern \"C\" int f(int);";
  return Closure(compile(Head + before(Pair), before(Flags))) !=
         Closure(compile(Head + after(Pair), after(Flags)));
}

// clang-format off
TEST(SourceHash, MeaningCountsAndSpellingDoesNot) {
  EXPECT_TRUE(closureDiffers("int f(int a) { return {{a - 1|1 - a}}; }"));
  EXPECT_FALSE(closureDiffers("int f(int {{a|renamed}}) { return {{a|(renamed)}}; {{|// why\n}} }"));
  EXPECT_FALSE(closureDiffers("struct {{A|B}} { int n; }; int f(int a) { {{A|B}} x{a}; return x.n; }"));
}

TEST(SourceHash, OnlyTheMembersThatCodeUsesCount) {
  std::string Use = "S &get(); extern S Shared; int f(int a) { return get().n + Shared.n + get().twice(); }";
  auto With = [&](const std::string &Members) { return "struct S { " + Members + " int twice() { return 2 * n; } };" + Use; };
  for (StringRef Flags : {"-O0", "-O2"}) {
    EXPECT_FALSE(closureDiffers(With("int m, n; {{|int added[9];}}"), Flags));
    EXPECT_FALSE(closureDiffers(With("{{int|float}} m; int n;"), Flags));
    EXPECT_TRUE(closureDiffers(With("{{|int added;}} int m, n;"), Flags));
    EXPECT_TRUE(closureDiffers(With("int {{m, n|n, m}};"), Flags));
    for (const char *Whole : {"sizeof(S)", "(new S)->n", "(&get())[a].n", "(get() = (&get())[0]).n", "S(get()).n"})
      EXPECT_TRUE(closureDiffers("struct S { int n; {{|int added;}} }; S &get(); int f(int a) { return " +
                                 std::string(Whole) + "; }", Flags)) << Whole;
  }
}

TEST(SourceHash, WhatMayAliasCountsWhenOptimising) {
  // Only the first Outer can hold the A that is written.
  StringRef Pair = "struct A { int n; }; struct B { int n; }; struct Outer { int k; {{A|B}} in; }; Outer *o(); A *p();"
                   "int f(int a) { o()->in.n = 1; p()->n = 2; return o()->in.n; }";
  EXPECT_TRUE(closureDiffers(Pair, "-O2"));
  EXPECT_TRUE(closureDiffers(Pair, "-O2 -Xclang -new-struct-path-tbaa"));
  EXPECT_FALSE(closureDiffers(Pair, "-O0"));
}

TEST(SourceHash, StringsAreNotNumbered) {
  EXPECT_FALSE(closureDiffers("{{|auto g() { return \"first\"; } }} int f(int a) { return \"text\"[a]; }"));
  EXPECT_TRUE(closureDiffers("int f(int a) { return \"{{text|test}}\"[a]; }"));
}

TEST(SourceHash, DebugInformationDoesNotCount) {
  StringRef Loop = "{{|\n\n}} int f(int a) { int n = 0; while (a--) n += a; return n; }";
  EXPECT_FALSE(closureDiffers(Loop, "-g"));
  EXPECT_FALSE(closureDiffers(Loop, "-O2 -g"));
  EXPECT_FALSE(closureDiffers(Loop, "-O2 {{|-g}}"));
}

TEST(SourceHash, AssertionLinesAreMasked) {
  EXPECT_FALSE(closureDiffers("\n#include <assert.h>\n{{|\n}} int f(int a) { assert(a); return a; }"));
  EXPECT_TRUE(closureDiffers("\n#include <assert.h>\n int f(int a) { assert(a > {{0|1}}); return a; }"));
}

/// The macros lie in a framework's header, or in one of the project's.
bool assertionDiffers(const std::string &Header, const std::string &Statement) {
  std::unique_ptr<ScratchFolder> Folder = must(ScratchFolder::create());
  must(writeAtomically(Folder->Path + "/" + Header,
    "void report(const char *, unsigned long = 0); bool generate(const char *, int);\n"
    "#define PASTE(a, b) a##b\n#define NAME(n) PASTE(local, n)\n"
    "#define REPORT(e) (e) ? void() : report(#e, sizeof(#e) - 1)\n#define CHECK(e) REPORT(e)\n"));
  return closureDiffers("\n#include \"" + Folder->Path + "/" + Header + "\"\n#define QUOTE(e) #e\n"
                        "#define BOTH(e) REPORT(e); report(QUOTE(e))\n" + Statement);
}

TEST(SourceHash, PositionsInTheTextOfAnAssertionAreMasked) {
  // The counter gains a digit, so the text gets longer.
  std::string Moved = "{{|int ten[] = {" + llvm::join(Strings(10, "__COUNTER__"), ",") + "};\n}} int f(int) { ";
  EXPECT_FALSE(assertionDiffers("catch_macros.hpp", Moved + "CHECK(generate(__FILE__, 1) && [] { int NAME(__COUNTER__); return true; }()); return 0; }"));
  EXPECT_TRUE(assertionDiffers("catch_macros.hpp", "int f(int) { CHECK(generate(__FILE__, {{1|2}})); return 0; }"));
  // Anywhere else, the text may be data.
  std::string Named = "(generate(__FILE__, [] { int NAME(__COUNTER__); return 1; }())); return 0; }";
  EXPECT_TRUE(assertionDiffers("own.h", Moved + "CHECK" + Named));
  EXPECT_TRUE(assertionDiffers("catch_macros.hpp", Moved + "BOTH" + Named));
}

TEST(SourceHash, OtherLinesCountButAreKeptApart) {
  for (StringRef Use : {"__LINE__", "log(__LINE__)", "here()"}) {
    std::string Pair = "int log(int); int here(int = __builtin_LINE());{{|\n}}"
                       "extern \"C\" int f(int) { return " + Use.str() + "; }";
    Symbol Old = symbolNamed(compile(before(Pair)), "f"), New = symbolNamed(compile(after(Pair)), "f");
    EXPECT_EQ(Old.Body, New.Body) << Use.str();
    EXPECT_NE(Old.OtherLines, New.OtherLines) << Use.str();
  }
}

TEST(SourceHash, ConstantThatEqualsItsLineIsNoLine) {
  std::string Pair = "int log(int, int); extern \"C\" int f(int) { return {{log(__LINE__, 1)|\n log(__LINE__, 2)}}; }";
  EXPECT_NE(symbolNamed(compile(before(Pair)), "f").Body, symbolNamed(compile(after(Pair)), "f").Body);
}

TEST(SourceHash, InitialisersAreNamedByTheirVariable) {
  StringRef Pair = "int g(); {{|int first = g();}} int second = g();";
  StringRef Name = "__cxx_global_var_init:second";
  EXPECT_EQ(hashOfSymbol(compile(before(Pair)), Name), hashOfSymbol(compile(after(Pair)), Name));
}

TEST(SourceHash, GathererAndIostreamAreNoInitialisers) {
  Record Unit = compile("#include <iostream>\n int g(); int n = g();");
  ASSERT_EQ(Unit.Initializers.size(), 1U);
  EXPECT_EQ(Unit.Symbols[Unit.Initializers[0].Symbol].Name, "__cxx_global_var_init:n");
}

TEST(SourceHash, LambdasAndUnnamedTypesAreNotNumbered) {
  EXPECT_FALSE(closureDiffers("{{|auto a = [] { return 1; }; int g() { return a(); } }}"
                       "auto b = [] { return 2; }; int f(int) { return b(); }"));
  EXPECT_TRUE(closureDiffers("auto a = [] { return 1; }; auto b = [] { return 2; }; int f(int) { return {{a|b}}(); }"));
  EXPECT_FALSE(closureDiffers("{{|struct { int get() { return 1; } } a;}} struct { int get() { return 2; } } b;"
                       "int f(int) { return b.get(); }"));
}

TEST(SourceHash, SanitizerLocationsAreMasked) {
  EXPECT_FALSE(closureDiffers("{{|\n}} int f(int a) { return a + 1; }", "-fsanitize=undefined"));
  EXPECT_TRUE(closureDiffers("int f(int a) { return a + 1; }", "{{|-fsanitize=undefined}}"));
}

TEST(SourceHash, PrettyFunctionOfALambdaHasNoPosition) {
  EXPECT_FALSE(closureDiffers("template <class T> int name(T) { return __PRETTY_FUNCTION__[0]; }"
                       "{{|\n}} int f(int) { return name([] {}); }"));
}

TEST(SourceHash, PathsAreLeftToTheSelector) {
  std::string Source = "extern \"C\" int f(int a) { return __FILE__[a]; }";
  Record Here = compile("#line 1 \"/here/a.cpp\"\n" + Source), There = compile("#line 1 \"/far/away/a.cpp\"\n" + Source);
  EXPECT_EQ(Here.Paths, Strings{"/here/a.cpp"});
  EXPECT_EQ(There.Paths, Strings{"/far/away/a.cpp"});
  Source = "extern \"C\" const char *f() { return __FILE__; }";
  EXPECT_EQ(symbolNamed(compile("#line 1 \"/here/a.cpp\"\n" + Source), "f").Body,
            symbolNamed(compile("#line 1 \"/far/away/a.cpp\"\n" + Source), "f").Body);
}

TEST(SourceHash, EmissionOrderDoesNotCount) {
  EXPECT_FALSE(closureDiffers("struct Guard { ~Guard(); }; inline int calm() { return 1; }"
                       "inline int guarded() { Guard g; return calm(); }"
                       "{{|int early() { return calm(); } }} int f(int) { return guarded(); }"));
  EXPECT_TRUE(closureDiffers("struct Guard { ~Guard(); }; int callee() {{noexcept|}}; int f(int) { Guard g; return callee(); }"));
}

TEST(SourceHash, OptionsAfterTheFrontEndAreRecorded) {
  Strings Plain = compile("").Options;
  for (const char *Flags : {"-O1", "-fsanitize=address", "-fno-plt", "-mllvm -inline-threshold=1", "-flto"})
    EXPECT_NE(compile("", Flags).Options, Plain) << Flags;
  for (const char *Flags : {"-g", "-Wall", "-DA=1", "-Iinclude", "-MD", "-fcolor-diagnostics"})
    EXPECT_EQ(compile("", Flags).Options, Plain) << Flags;
}
// clang-format on

} // namespace
} // namespace tia
