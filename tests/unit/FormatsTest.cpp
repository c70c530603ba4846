// Records, snapshots, settings and globs.
#include "indexer/record/Fields.h"
#include "indexer/record/RecordCodec.h"
#include "indexer/record/Section.h"
#include "selector/report/Text.h"
#include "selector/snapshot/SnapshotCodec.h"
#include "support/Files.h"
#include "tests/unit/Model.h"
#include "tests/unit/Must.h"
#include <gtest/gtest.h>

namespace tia {
namespace {

template <class T> std::string errorOf(Expected<T> Result) {
  return toString(Result.takeError());
}

Model sample() {
  Model M;
  M.unit("test.cpp").test("A", "a").test("B", "vendor");
  M.unit("lib.cpp").define("a", 1, "fopen").initializer("a", 101);
  M.marker("a", MarkerKind::Glob, "data/*.csv").file("data/a.csv", 2);
  M.foreign({"vendor.o", 3, {"vendor"}, {"a"}});
  M.Results[{"<build>/unit_test", "T.A"}] = {true, 1500};
  return M;
}

std::string sampleBytes() { return must(encodeSnapshot(sample().snapshot())); }

Expected<Record> decode(StringRef Bytes) {
  return decodeRecord(must(splitFrames(Bytes)).front());
}

TEST(RecordFormat, SurvivesEncodingAndAssembly) {
  std::string Bytes = must(encodeRecord(sample().lastUnit()));
  EXPECT_EQ(must(encodeRecord(must(decode(Bytes)))), Bytes);
  EXPECT_EQ(sectionFromAssembly("nop\n" + sectionAssembly(Bytes)), Bytes);
}

TEST(RecordFormat, RefusesAnIndexOutOfRange) {
  Model M = sample();
  M.lastUnit().Initializers.push_back({99});
  EXPECT_EQ(errorOf(decode(must(encodeRecord(M.lastUnit())))), "it is damaged");
}

template <class Kind> Kind afterLast() {
  return static_cast<Kind>(static_cast<int>(Kind::Last) + 1);
}

TEST(RecordFormat, RefusesAKindFromALaterRelease) {
  Model Registers = sample(), Marks = sample();
  Registers.lastUnit().Registrations.push_back({afterLast<RegistrationKind>()});
  Marks.lastUnit().Markers.push_back({afterLast<MarkerKind>()});
  for (Model *M : {&Registers, &Marks})
    EXPECT_EQ(errorOf(decode(must(encodeRecord(M->lastUnit())))),
              "it holds a kind of fact that only a later tia knows");
}

TEST(RecordFormat, SymbolsThatMakeNoSenseSelectEverything) {
  Model M = sample();
  M.symbol("a").Edges = {99};
  Record Unit = must(decode(must(encodeRecord(M.lastUnit()))));
  Outline Shape = Unit.Symbols.outline();
  ASSERT_EQ(Shape.Symbols.size(), 2U);
  EXPECT_TRUE(Shape.Symbols[0].Unhashable &&
              Shape.Symbols[0].Kind == SymbolKind::Assembly);
  EXPECT_TRUE(Unit.Symbols[0].Edges.empty());
}

TEST(RecordFormat, RefusesAnotherVersionAndAHugeSize) {
  EXPECT_EQ(errorOf(decode(packFrame(RecordMagic, 99, ""))),
            "it has record format 99, and this tia reads up to format 2");
  std::string Head = packFrame("TIAH", 1, "");
  Head[19] = 0x7f;
  EXPECT_EQ(errorOf(decode(wrapFrames(RecordMagic, RecordFormatVersion,
                                      Head + Head + Head))),
            "it is larger than the limit of 256 MiB");
}

TEST(SnapshotFormat, SurvivesEncoding) {
  EXPECT_EQ(must(encodeSnapshot(must(decodeSnapshot(sampleBytes())))),
            sampleBytes());
}

TEST(SnapshotFormat, EveryTruncationIsNoticed) {
  std::string Bytes = sampleBytes();
  for (size_t Size = 0; Size < Bytes.size(); ++Size)
    EXPECT_NE(errorOf(decodeSnapshot(Bytes.substr(0, Size))), "") << Size;
}

TEST(SnapshotFormat, NoFlippedBitChangesTheContentUnnoticed) {
  const std::string Bytes = sampleBytes();
  for (size_t Bit = 0; Bit < Bytes.size() * 8; Bit += 3) {
    std::string Flipped = Bytes;
    Flipped[Bit / 8] = static_cast<char>(Flipped[Bit / 8] ^ (1 << (Bit % 8)));
    if (auto State = llvm::expectedToOptional(decodeSnapshot(Flipped))) {
      EXPECT_EQ(must(encodeSnapshot(*State)), Bytes) << Bit;
    }
  }
}

TEST(SnapshotFormat, AnotherHashVersionGivesTheReason) {
  std::string Head =
      packFrame("TIAS", SnapshotFormatVersion, {"\x63\0\0\0", 4});
  EXPECT_TRUE(StringRef(must(decodeSnapshot(Head)).Problem)
                  .starts_with("it has hash version 99"));
}

TEST(TraceMapFormat, Version1StillOpens) {
  TraceMap Map = must(loadTraceMap(TIA_TEST_DATA "/trace-map-1.json"));
  const Trace &Entry = Map.Tests.at({"<build>/unit_test", "T.A"});
  EXPECT_EQ(Entry.Digest, 0x0123456789abcdefU);
  EXPECT_EQ(*Entry.Entered.at(0), (FunctionSet{"lib.cpp", {0xa, 0xb}}));
  EXPECT_EQ(Entry.Files, Strings{"data/a.csv"});
  EXPECT_EQ(Entry.Folders, Strings{"data"});
  EXPECT_EQ(Entry.Programs, Strings{"<build>/tool"});
  EXPECT_EQ(Map.Names.at("lib.cpp").at(0xb), "b");
  std::string Text = encodeTraceMap(Map);
  EXPECT_EQ(encodeTraceMap(must(decodeTraceMap(Text))), Text);
}

TEST(TraceMapFormat, ErrorsHaveACause) {
  for (
      auto [Text, Start] :
      std::initializer_list<std::pair<StringRef, StringRef>>{
          {"", "it is not JSON"},
          {"[]", "it is not a trace map"},
          {"{\r\n<<<<<<< HEAD\r\n}", "line 2 marks a merge conflict"},
          {R"({"schema": 1, "sources": {}})", "`tests` is missing"},
          {R"({"schema": 1, "sources": {}, "tests": {"p": {"t": {"digest": 1}}}})",
           "`digest` is"}})
    EXPECT_EQ(errorOf(decodeTraceMap(Text)).substr(0, Start.size()),
              Start.str());
  EXPECT_TRUE(must(decodeTraceMap(R"({"schema": 2})")).IsNewer);
}

std::string settingsError(StringRef Text) {
  return errorOf(parseSettings(Text, "f"));
}

TEST(SettingsFormat, ReadsEveryKeyHoweverItIsSaved) {
  for (StringRef Start : {"", "\xef\xbb\xbf", "# why\n---\n"})
    for (StringRef End : {"\n", "\r\n", "  # why\n\n"}) {
      std::string Text = Start.str();
      for (StringRef Line :
           {"base: origin/main", "global: [a]", "ignore:", "  - b",
            "always_run: [c]", "depends:", "  - tests: [d]", "    files: [e]",
            "composition_roots: ['f::g']", "ignore_symbols: [\"h\"]",
            "line_numbers: strict"})
        Text += (Line + End).str();
      Settings S = must(parseSettings(Text, "f"));
      EXPECT_EQ(S.Base + S.Global[0].text() + S.Ignore[0].text() +
                    S.AlwaysRun[0].text() + S.Depends[0].Tests[0].text() +
                    S.Depends[0].Files[0].text() +
                    S.CompositionRoots[0].text() + S.IgnoreSymbols[0].text(),
                "origin/mainabcdef::gh");
      EXPECT_EQ(S.Lines, LineNumbers::Strict);
    }
}

TEST(SettingsFormat, ErrorsHaveALineAndACause) {
  for (auto [Text, Start] :
       std::initializer_list<std::pair<StringRef, StringRef>>{
           {"base: a\nignroe: [b]", "f:2: unknown key `ignroe`"},
           {"\nignore: b", "f:2: `ignore` takes a list"},
           {"base: [a]", "f:1: expected a string in `base`"},
           {"ignore:\n - a\n - 'b['", "f:3: bad pattern `b[`"},
           {"ignore: ['/a']", "f:1: bad pattern `/a`: paths are relative"},
           {"ignore: ['a**']", "f:1: bad pattern `a**`: ** must stand alone"},
           {"ignore:\n - *.md", "f:2: put quotes around"},
           {"ignore: [a]\nignore: [b]", "f:2: `ignore` appears twice"},
           {"depends:\n - tests: [a]", "f:2: each item of `depends` needs"},
           {"line_numbers: off", "f:1: `line_numbers` is"},
           {"ignore: [\u201ca\u201d]", "f:1: use straight quotes"},
           {"\nbase: \xe9", "f:2: this is not UTF-8"},
           {"- a", "f:1: expected `key: value` lines"}})
    EXPECT_EQ(settingsError(Text).substr(0, Start.size()), Start.str());
}

TEST(SettingsFormat, Limits) {
  EXPECT_EQ(settingsError(std::string(MaxSettingsSize + 1, '#')),
            "f is larger than the limit of 1 MiB.");
  EXPECT_EQ(settingsError("ignore: " + std::string(500000, '[')).substr(0, 4),
            "f:1:");
}

TEST(OuterJson, LeavesInnerObjectsAsText) {
  OuterJson Outer = parseOuterJson(R"({"a": "}\"{", "b": [{"c": {}}, {}]})")
                        .value_or(OuterJson());
  EXPECT_EQ(Outer.Fields.getString("a"), "}\"{");
  EXPECT_EQ(Outer.Inner, (std::vector<StringRef>{R"({"c": {}})", "{}"}));
  for (StringRef Bad :
       {"", "[]", "}{", R"({"b": [{})", R"({"b": [{"c")", R"({"b": [{} {}]})"})
    EXPECT_FALSE(parseOuterJson(Bad)) << Bad.str();
}

TEST(Globs, OnlyADoubleStarCrossesFolders) {
  auto Matches = [](StringRef Pattern, StringRef Path) {
    return must(Glob::forPaths(Pattern)).matches(Path);
  };
  EXPECT_TRUE(Matches("a/*.sql", "a/x.sql"));
  EXPECT_FALSE(Matches("a/*.sql", "a/b/x.sql"));
  EXPECT_FALSE(Matches("a?b", "a/b"));
  EXPECT_TRUE(Matches("a/**/*.sql", "a/x.sql"));
  EXPECT_TRUE(Matches("a/**/*.sql", "a/b/c/x.sql"));
  EXPECT_FALSE(Matches("a/**/*.sql", "b/a/x.sql"));
  EXPECT_TRUE(Matches("./site", "site/a/b.html"));
  EXPECT_FALSE(Matches("site", "sitemap.xml"));
  EXPECT_TRUE(Matches("*.{png,jpg}", "a.jpg"));
}

TEST(Printing, TextIsNoCommandInALog) {
  EXPECT_EQ(printable("ns::f(\u00e9)"), "ns::f(\u00e9)");
  EXPECT_EQ(printable("a\n::error::b"), "a\\x0a::error::b");
  EXPECT_EQ(printable(" ::error::b"), " :\\x3aerror::b");
  EXPECT_EQ(printable("a ##vso[task] \x1b"), "a ##vso\\x5btask] \\x1b");
}

} // namespace
} // namespace tia
