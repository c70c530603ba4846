// What release 0.1 wrote for tests/data/0.1/varied.cpp. Snapshots and trace
// maps hold such values.
#include "tests/unit/Compile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

namespace tia {

namespace {

constexpr llvm::StringLiteral Released = TIA_TEST_DATA "/0.1/varied";

/// One line for each symbol: its name and traits, and for a definition its
/// hashes, side effects, edges and slots.
std::string listSymbols(const Record &Unit) {
  std::string Text = "hash version " + llvm::utostr(Unit.HashVersion) + "\n";
  auto Add = [&](StringRef Before, uint64_t Number) {
    Text += Before.str() + llvm::utohexstr(Number, /*LowerCase=*/true);
  };
  Outline Shape = Unit.Symbols.outline();
  for (auto [S, Short] : llvm::zip(Unit.Symbols, Shape.Symbols)) {
    Add(S.Name + " traits=", Short.Named.Bits);
    if (S.Link != Linkage::Undefined) {
      Add(" body=", S.Body);
      Add(" lines=", S.AssertionLines);
      Add(",", S.OtherLines);
      Add(" effects=", static_cast<unsigned>(S.Does));
    }
    for (SymbolIndex Edge : S.Edges)
      Text += " ->" + Unit.Symbols[Edge].Name;
    for (EdgeTag Tag : S.Tags)
      Add(" tag=", Tag);
    for (SlotCode Slot : S.Slots)
      Add(" slot=", Slot);
    Text += '\n';
  }
  return Text;
}

TEST(PinnedHash, ReleasedObjectsKeepTheirMeaning) {
  for (StringRef Level : {"-O0", "-O2"}) {
    Record Unit = recordOfObject((Released + Level + ".o").str());
    EXPECT_EQ(listSymbols(Unit), readText(Released + Level + ".txt"));
    EXPECT_EQ(Unit.Compiler, "Clang 19.1.7");
    ASSERT_EQ(Unit.Files.size(), 1U);
    EXPECT_EQ(Unit.Files[0].Content, hashOf(readText(Released + ".cpp.txt")));
    EXPECT_EQ(Unit.Paths, Strings{"data/a.csv"});
    ASSERT_EQ(Unit.Initializers.size(), 2U);
    EXPECT_EQ(Unit.Initializers[0].Priority, 200U);
  }
}

// If this fails, either restore the values, or raise CurrentHashVersion and pin
// the new ones in files of their own.
TEST(PinnedHash, ValuesChangeOnlyWithTheHashVersion) {
  if (LLVM_VERSION_MAJOR != 19)
    GTEST_SKIP() << "the values are those of Clang 19's IR";
  for (std::string Level : {"-O0", "-O2"})
    EXPECT_EQ(listSymbols(compile(readText(Released + ".cpp.txt"),
                                  "--target=x86_64-linux-gnu " + Level)),
              readText(Released + Level + ".txt"));
}

} // namespace

} // namespace tia
