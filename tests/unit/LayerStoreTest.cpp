#include "selector/graph/LayerStore.h"
#include "selector/graph/LayerCodec.h"
#include "support/Files.h"
#include "tests/unit/Model.h"
#include "tests/unit/Must.h"
#include <filesystem>
#include <gtest/gtest.h>

namespace tia {
namespace {

/// Its layer has something in each field.
Model richModel() {
  Model M;
  M.unit("a.cpp").define("twice", 1, "", Linkage::Inline);
  M.define("load", 2, "dlopen twice").define("init", 3).initializer("init");
  M.define("entry", 4).define("odd", 5).test("A", "load");
  M.symbol("entry").Section = "table";
  M.symbol("odd").Unhashable = true;
  M.symbol("load").OtherLines = 7;
  M.marker("load", MarkerKind::File, "module.so")
      .marker("load", MarkerKind::Symbol, "entry")
      .marker("odd", MarkerKind::File, "module.so")
      .marker("odd", MarkerKind::Glob, "[")
      .marker("odd", MarkerKind::Glob, "data/*")
      .marker("init", MarkerKind::CompositionRoot);
  M.unit("b.cpp").define("twice", 9, "", Linkage::Inline).test("B", "twice");
  M.foreign({"z.o", 8, {"deflate"}, {"fopen"}, {"hooks"}});
  return M;
}

auto contentOf(const Layer &Own) {
  auto Each = [](const auto &Items, auto Pick) {
    auto Picked = llvm::map_range(Items, Pick);
    EXPECT_FALSE(Picked.empty());
    return std::vector(Picked.begin(), Picked.end());
  };
  auto Same = [](const auto &Item) { return Item; };
  return std::tuple(
      Each(Own.Parts,
           [](const Part &P) {
             return std::tuple(P.Key, P.Definitions, P.Detail, P.Unit, P.Index,
                               P.Kind, bool{P.IsDefined});
           }),
      Own.Edges.Starts.vec(), Own.Edges.Items.vec(), Own.Users.Starts.vec(),
      Own.Users.Items.vec(),
      Each(Own.MoreCopies,
           [](const auto &C) { return std::pair(C.first, C.second); }),
      Each(Own.Units, [](auto U) { return std::pair(U.Key, U.Unit); }),
      Each(Own.Texts, [](StringRef Text) { return Text.str(); }),
      Each(Own.StartUp,
           [](auto S) {
             return std::tuple(S.Id, S.Detail, S.CanBeConfined, S.IsShared);
           }),
      Each(Own.Registrations, Same),
      Each(Own.Sections,
           [](const auto &S) { return std::pair(S.first.str(), S.second); }),
      Each(Own.SymbolMarkers,
           [](auto M) { return std::tuple(M.From, M.Declared, M.Unit); }),
      Each(Own.FileDeclarations,
           [](const auto &D) { return std::pair(D.first, D.second.text()); }),
      Each(Own.CompositionRoots, Same), Each(Own.Unhashables, Same),
      Each(Own.Slots, Same), Each(Own.Warnings, Same), Own.LoadsModules);
}

class StoredLayers : public testing::Test {
protected:
  LayerStore open(Hash Release = 1) const {
    return {Folder->Path, Release, State};
  }
  LayerStore::Request request(const Binary &Own) const {
    return {Own, Around, ExportView::None, fingerprintOf(Own)};
  }
  const Binary &code() const { return *State.Programs[0].Binaries[0]; }
  Layer made() const { return layerOf(code(), Around, ExportView::None); }
  Layer stored() const { return open().get(request(code())); }
  /// Each with its stamp.
  std::map<std::string, Hash> files() const {
    std::map<std::string, Hash> Found;
    for (const auto &File : std::filesystem::directory_iterator(Folder->Path))
      Found[File.path()] =
          statusOf(File.path().native()).value_or(FileStatus()).Stamp;
    return Found;
  }

  std::unique_ptr<ScratchFolder> Folder = must(ScratchFolder::create());
  Snapshot State = richModel().snapshot();
  Settings Config;
  Surroundings Around{Config, [](const Glob &) { return false; }};
};

TEST_F(StoredLayers, AreReadAsTheyWereMade) {
  open().prepare(request(code()));
  auto Written = files();
  ASSERT_EQ(Written.size(), 1U);
  EXPECT_EQ(contentOf(stored()), contentOf(made()));
  EXPECT_EQ(files(), Written);
}

TEST_F(StoredLayers, FollowTheirSurroundings) {
  for (const auto &Change : std::initializer_list<std::function<void()>>{
           [&] { Config.Lines = LineNumbers::Ignore; },
           [&] { Config.CompositionRoots = {{must(Glob::forNames("entry"))}}; },
           [&] { Around.NamesBinary = [](const Glob &) { return true; }; }}) {
    Layer Before = stored();
    Change();
    EXPECT_NE(contentOf(made()), contentOf(Before));
    EXPECT_EQ(contentOf(stored()), contentOf(made()));
  }
}

TEST_F(StoredLayers, OfAnotherReleaseAreReplaced) {
  stored();
  std::string Old = files().begin()->first;
  LayerStore Next = open(2);
  Next.get(request(code()));
  Next.prune();
  EXPECT_EQ(files().size(), 1U);
  EXPECT_FALSE(files().contains(Old));
}

TEST_F(StoredLayers, NoDamageIsRead) {
  auto Opens = [&](StringRef Text, Hash Key) {
    return decodeLayer(llvm::MemoryBuffer::getMemBufferCopy(Text), Key, code())
        .has_value();
  };
  std::string Bytes = encodeLayer(made(), 5);
  EXPECT_TRUE(Opens(Bytes, 5));
  EXPECT_FALSE(Opens(Bytes, 6));
  for (size_t At = 0; At < Bytes.size(); ++At) {
    std::string Flipped = Bytes;
    Flipped[At] ^= 1;
    ASSERT_FALSE(Opens(Flipped, 5)) << At;
    ASSERT_FALSE(Opens(Bytes.substr(0, At), 5)) << At;
  }
}

TEST_F(StoredLayers, OfTheBaselineStayBesideThePresentOnes) {
  Snapshot Base = State;
  for (Hash Edit = 10; Edit < 14; ++Edit) {
    State = richModel().define("more", Edit).snapshot();
    LayerStore Store = open();
    Store.get(request(*Base.Programs[0].Binaries[0]));
    Store.get(request(code()));
    Store.prune();
    EXPECT_EQ(files().size(), 2U);
  }
  // A command that needs neither leaves both.
  open().prune();
  EXPECT_EQ(files().size(), 2U);
  State = {};
  open().prune();
  EXPECT_TRUE(files().empty());
}

TEST_F(StoredLayers, DoNotGrowWithTheProgramsThatShareAnArchive) {
  for (size_t Count : {2, 50}) {
    while (State.Programs.size() < Count) {
      auto Twin = std::make_shared<Binary>(code());
      Twin->Path += std::to_string(State.Programs.size());
      State.Programs.push_back({Twin->Path, {Twin}});
    }
    LayerStore Store = open();
    for (const Program &P : State.Programs)
      Store.get(request(*P.Binaries[0]));
    Store.prune();
    EXPECT_EQ(files().size(), Count == 2 ? 2U : 0U);
  }
}

} // namespace
} // namespace tia
