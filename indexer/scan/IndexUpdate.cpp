// The object files of the build are the truth, since a binary may be older than
// they are. Binaries only add the units of sources that have no object file.
#include "indexer/scan/IndexUpdate.h"
#include "indexer/store/Units.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "llvm/ADT/DenseSet.h"
#include <set>

namespace tia {
namespace {

class IndexUpdate {
public:
  IndexUpdate(BinaryReader &Reader, const BuildRules &Rules,
              const Workspace &Paths, Cache &Memos)
      : Reader(Reader), Rules(Rules), Paths(Paths), Memos(Memos),
        Decoder(this->Paths) {}

  void run(const BuildContents &Contents) {
    if (!Memos.use([&](Index &From) {
          return readUnits(From, Commands::Skip).moveInto(Stored);
        }))
      return;
    for (const IndexedUnit &Unit : Stored)
      ByObject[Unit.Object] = &Unit;
    std::vector<Object> Objects = listObjects(Contents);
    inParallel(Objects.size(), [&](size_t I) {
      // `tia index` parses a unit before it is built.
      Object &Own = Objects[I];
      Own.Stamp = std::max<Hash>(stampOfObject(Own.Path), Own.StoodIn ? 1 : 0);
    });
    for (const Object &Own : Objects)
      followObject(Own);
    followBinaries(Contents);
    for (const IndexedUnit &Unit : Stored)
      if (!Kept.contains(&Unit) && !Followed.contains(Unit.Object))
        Removed.push_back(&Unit);
    write();
  }

private:
  struct Object {
    std::string Path;
    const StandIn *StoodIn = nullptr;
    Hash Stamp = 0;
  };
  struct Gap {
    IndexedUnit Unit;
    /// Null for an object without a record.
    std::shared_ptr<const Record> Content;
  };

  /// Build tools leave behind what a removed rule has made.
  bool isOfBuild(StringRef Path) const {
    return Rules.Tool.empty()
               ? pathBelow(Paths.BuildDirectory, Path).has_value()
               : Rules.Outputs.contains(Path);
  }

  std::vector<Object> listObjects(const BuildContents &Contents) const {
    std::map<StringRef, const StandIn *> All;
    auto Add = [&](StringRef Path) {
      if (Path.ends_with(".o") && isOfBuild(Path))
        All.try_emplace(Path);
    };
    llvm::for_each(Contents.Objects, Add);
    llvm::for_each(Rules.Outputs.keys(), Add);
    for (const IndexedUnit &Unit : Stored)
      if (Unit.Stamp && isOfBuild(Unit.Object))
        All.try_emplace(Unit.Object);
    for (const StandIn &Unit : Reader.Parsed.all())
      All[Unit.Step.Object] = &Unit;
    std::vector<Object> Objects;
    Objects.reserve(All.size());
    for (auto [Path, StoodIn] : All)
      Objects.push_back({Path.str(), StoodIn});
    return Objects;
  }

  /// The key of the only frame there, or 0.
  static Hash keyIn(StringRef Section) {
    auto Frames = llvm::expectedToOptional(splitFrames(Section));
    return Frames && Frames->size() == 1 ? Frames->front().Key : 0;
  }

  void followObject(const Object &Own) {
    if (!Own.Stamp)
      return;
    const IndexedUnit *Old = ByObject.lookup(Own.Path);
    RecordSection Section;
    if (Own.StoodIn)
      Section.Frames = Own.StoodIn->Read.Frame;
    bool IsUnchanged = Old && Old->Stamp == Own.Stamp && !Own.StoodIn;
    if (!Own.StoodIn && !IsUnchanged)
      if (auto File = llvm::expectedToOptional(
              readInputFile(Own.Path, DebugInformation::Hash));
          File && File->Kind == InputKind::Object)
        Section = {File->Members.front().Records, File->Members.front().Owner};
    Gap New{{Own.Path, "", IsUnchanged ? Old->Key : keyIn(Section.Frames),
             Own.Stamp}};
    bool IsStored = Old && Old->Key == New.Unit.Key;
    if (IsStored)
      New.Unit.Source = Old->Source;
    else
      decode(Section, New);
    if (New.Unit.Key && !isRegularFile(New.Unit.Source))
      return;
    Followed.insert(Own.Path);
    Compiled.insert(New.Unit.Source);
    if (!IsStored)
      add(std::move(New));
    else if (Old->Stamp != Own.Stamp)
      Restamped.push_back(std::move(New.Unit));
  }

  void decode(const RecordSection &Section, Gap &New) {
    Hash Key = std::exchange(New.Unit.Key, 0);
    if (auto Units = llvm::expectedToOptional(Decoder.unitsIn(Section));
        Units && Units->size() == 1) {
      New.Content = Units->front();
      New.Unit.Key = Key;
      New.Unit.Source = Paths.absolute(New.Content->mainFile());
      Decoder.forget(Key);
    }
  }

  void followBinaries(const BuildContents &Contents) {
    std::multimap<Hash, const IndexedUnit *> Loose;
    for (const IndexedUnit &Unit : Stored)
      if (!Followed.contains(Unit.Object))
        Loose.emplace(Unit.Key, &Unit);
    auto Files = Contents.Binaries;
    llvm::erase_if(Files, [&](const auto &F) { return !isOfBuild(F.first); });
    Reader.readAll(Files);
    llvm::DenseSet<const Record *> Seen;
    std::vector<Gap> Orphans;
    for (const auto &[Path, Kind] : Files)
      for (const auto &Unit : Reader.read(Path, Kind).Content->Units) {
        auto Rows = llvm::make_second_range(
            llvm::make_range(Loose.equal_range(Unit->Key)));
        // `clang a.c -o a` may well come with `clang -c a.c`.
        for (const IndexedUnit *Row : Rows)
          if (Row->Object == Path && isRegularFile(Row->Source))
            Kept.insert(Row);
        if (!Seen.insert(Unit.get()).second)
          continue;
        std::string Source = Paths.absolute(Unit->mainFile());
        if (Compiled.contains(Source) || !isRegularFile(Source))
          continue;
        for (const IndexedUnit *Row : Rows)
          if (Row->Source == Source && Row->Stamp)
            Kept.insert(Row);
        Orphans.push_back({{Path, Source, Unit->Key}, Unit});
      }
    std::set<Hash> Keys;
    for (const IndexedUnit *Row : Kept)
      Keys.insert(Row->Key);
    for (Gap &New : Orphans)
      if (!Keys.contains(New.Unit.Key))
        add(std::move(New));
  }

  /// Short transactions let compiles in, and keep few files mapped.
  void add(Gap New) {
    constexpr size_t BatchSize = 32;
    Gaps.push_back(std::move(New));
    if (Gaps.size() == BatchSize)
      write();
  }

  void write() {
    std::vector<UnitRows> Rows(Memos.Problem.empty() ? Gaps.size() : 0);
    inParallel(Rows.size(), [&](size_t I) {
      const Record *Unit = Gaps[I].Content.get();
      Rows[I] = {Gaps[I].Unit,
                 Unit ? Unit->Symbols.decode() : std::vector<Symbol>(),
                 [&](uint32_t File) {
                   return Paths.absolute(Unit->Files[File].Path);
                 }};
    });
    auto WriteAll = [&](Index &Into) -> Error {
      for (const IndexedUnit *Unit : Removed)
        if (Error Failed = removeUnit(Into, *Unit))
          return Failed;
      for (const IndexedUnit &Unit : Restamped)
        if (Error Failed = restampUnit(Into, Unit))
          return Failed;
      for (const UnitRows &Own : Rows)
        if (Error Failed = putUnit(Into, Own))
          return Failed;
      return Error::success();
    };
    if (!Rows.empty() || !Removed.empty() || !Restamped.empty())
      Memos.use([&](Index &Into) {
        return Into.transaction([&] { return WriteAll(Into); });
      });
    Gaps.clear();
    Restamped.clear();
  }

  BinaryReader &Reader;
  const BuildRules &Rules;
  /// A copy, since it learns from each record, and the state of the index must
  /// not change an answer.
  Workspace Paths;
  Cache &Memos;
  RecordPool Decoder;

  std::vector<IndexedUnit> Stored;
  llvm::StringMap<const IndexedUnit *> ByObject;
  /// The object files whose rows are settled, and their sources.
  llvm::StringSet<> Followed, Compiled;
  /// Of the other rows, those that a binary accounts for.
  std::set<const IndexedUnit *> Kept;

  std::vector<Gap> Gaps;
  std::vector<IndexedUnit> Restamped;
  std::vector<const IndexedUnit *> Removed;
};

} // namespace

void updateIndex(const BuildContents &Contents, BinaryReader &Reader,
                 const BuildRules &Rules, const Workspace &Paths,
                 Cache &Memos) {
  // Under Bazel, tia sees one test of a build that is still going on.
  if (!Paths.Bazel)
    IndexUpdate(Reader, Rules, Paths, Memos).run(Contents);
}

} // namespace tia
