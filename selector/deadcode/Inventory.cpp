#include "selector/deadcode/Inventory.h"
#include "indexer/scan/FileScan.h"
#include "indexer/scan/IndexUpdate.h"
#include "indexer/scan/Staleness.h"
#include "support/Files.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Object/ELFObjectFile.h"

namespace tia::dead {
namespace {

Strings entrySymbolsOf(const BuiltBinary &Built) {
  using llvm::expectedToOptional;
  if (Built.Content->Kind == BinaryKind::Archive ||
      Built.Content->Linked.Source == LinkSource::Command)
    return {};
  auto File = expectedToOptional(
      llvm::object::ObjectFile::createObjectFile(Built.Path));
  if (!File)
    return {};
  const llvm::object::ObjectFile &Program = *File->getBinary();
  uint64_t Entry = expectedToOptional(Program.getStartAddress()).value_or(0);
  Strings Names;
  // On Arm, the lowest bit says only that the code is Thumb.
  for (const llvm::object::SymbolRef &Next : Program.symbols())
    if (uint64_t Place = expectedToOptional(Next.getAddress()).value_or(0);
        Entry != 0 && Place / 2 == Entry / 2)
      Names.emplace_back(expectedToOptional(Next.getName()).value_or(""));
  return Names;
}

class BuildSurvey {
public:
  BuildSurvey(Workspace &Paths, const InventoryOptions &Options,
              Inventory &Result)
      : Paths(Paths), Options(Options), Result(Result),
        Memos(Paths.BuildDirectory),
        Rules(readBuildRules(Paths, Options.Filter.Config, &Memos)),
        Reader(Paths, *Rules, Memos, Options.Extraction) {
    Reader.Substitutes.AddsUnseenCode = false;
  }

  /// Programs are real paths.
  Error run(const Strings &Programs) {
    if (Error Failed = Reader.Parsed.refresh())
      return Failed;
    Result.Shipped.read(Paths);
    if (Result.IsWholeBuild)
      readAll();
    for (const std::string &Path : Programs)
      if (Error Failed = readNamed(Path))
        return Failed;
    if (Error Failed = check())
      return Failed;

    Expected<std::vector<Entry>> Entries = readEntries(Paths, Options.Filter);
    if (!Entries)
      return Entries.takeError();
    for (const Entry &Test : *Entries)
      if (!Test.Run.Words.empty())
        Commands.insert(Test.Run.Words[0]);
    for (StringRef Command : Commands.keys())
      RunByCTest.insert(realPath(Command));
    for (const BuiltBinary *Built : Binaries)
      Result.Artifacts.push_back({Paths.display(Built->Content->Path),
                                  Built->Content, purposeOf(*Built),
                                  entrySymbolsOf(*Built)});
    if (Result.Sources.empty())
      for (FileState &File : scanFiles({}, {}, *Rules, Paths, Memos)) {
        if (isCodeFile(File.Path) && Result.Owners.isOwn(File.Path))
          Result.Sources.push_back(std::move(File.Path));
        else if (Result.Owners.isOwn(File.Path) || File.Path.starts_with("../"))
          Result.OtherFiles.push_back(std::move(File.Path));
      }
    for (StringRef Output : Rules->Outputs.keys())
      if (isCodeFile(Output))
        Result.Generated.insert(Paths.portable(Output));
    Memos.flush();
    return Error::success();
  }

private:
  void readAll() {
    // What a removed target left behind would keep its code alive for ever.
    BuildContents Contents = listBuildDirectory(Paths, *Rules);
    auto Files = Contents.Binaries;
    llvm::erase_if(Files, [&](const auto &File) {
      return !Rules->Tool.empty() && !Rules->Outputs.contains(File.first);
    });
    Reader.readAll(Files);
    updateIndex(Contents, Reader, *Rules, Paths, Memos);
    for (const auto &[Path, Kind] : Files)
      Binaries.insert(&Reader.read(Path, Kind));

    // An object library that nothing links is in no binary.
    llvm::DenseSet<const Record *> Seen;
    for (const BuiltBinary *Built : Binaries)
      for (const auto &Unit : Built->Content->Units)
        Seen.insert(Unit.get());
    Strings Objects;
    for (StringRef Output : Rules->Outputs.keys())
      if (Output.ends_with(".o") && isRegularFile(Output))
        Objects.push_back(Output.str());
    llvm::sort(Objects);
    for (const std::string &Path : Objects) {
      const BuiltBinary &Object = Reader.read(Path, BinaryKind::Archive);
      const auto &Units = Object.Content->Units;
      if (!Units.empty() && !Seen.contains(Units.front().get()))
        Binaries.insert(&Object);
    }
  }

  Error readNamed(const std::string &Path) {
    std::optional<BinaryKind> Kind = binaryKindOf(Path);
    if (!Kind)
      return failure(Paths.display(Path) +
                     (statusOf(Path) ? " is neither a program nor a library."
                                     : " does not exist. Build it first."));
    const BuiltBinary &Named = Reader.read(Path, *Kind);
    std::vector<const BuiltBinary *> Linked = {&Named};
    if (*Kind == BinaryKind::Archive) {
      Binaries.insert(&Named);
      return Error::success();
    }
    auto Libraries = Reader.librariesOf(Named, {});
    if (!Libraries)
      return failure(Paths.display(Path) +
                     " cannot be loaded: " + toString(Libraries.takeError()) +
                     ". Build or install what it lacks.");
    llvm::copy_if(*Libraries, std::back_inserter(Linked),
                  [](const BuiltBinary *Library) {
                    return !Library->Content->Units.empty() ||
                           Library->Stripped != Stripping::None;
                  });
    for (const BuiltBinary *Built : Linked) {
      Binaries.insert(Built);
      for (const LinkInput &Input :
           findLinkInputs(Built->Path, Rules->Steps, Paths, Memos).Code)
        if (binaryKindOf(Input.Path) == BinaryKind::Archive &&
            !Paths.portable(Input.Path).starts_with('/'))
          Binaries.insert(&Reader.read(Input.Path, BinaryKind::Archive));
    }
    return Error::success();
  }

  Error check() {
    bool HasRecords = false;
    for (const BuiltBinary *Built : Binaries) {
      if (!Built->Content->Problem.empty())
        return failure(Built->Content->Problem);
      std::string Note = Reader.noteOnStripping(*Built->Content);
      // What only this binary uses would be reported as dead.
      if (Built->Stripped == Stripping::Lost && !Note.empty())
        return failure(Note);
      if (!Note.empty())
        Result.Notes.push_back(
            Note + " Code that only it uses may be reported as dead.");
      HasRecords |= !Built->Content->Units.empty();
    }
    if (!HasRecords && !Result.Notes.empty())
      return failure(Result.Notes.front());
    if (!HasRecords)
      return failure(
          "found no records in " + Paths.display(Paths.BuildDirectory) +
          ". Build it with Clang and -fplugin=libtia.so, and do not strip the "
          ".tia sections; or run `tia index`.");
    std::optional<Staleness> Stale =
        findStaleness(Binaries.getArrayRef(), *Rules, Paths, Memos);
    if (Stale && Stale->IsCertain)
      return failure("the build is stale: " + Stale->Reason + ". Build again.");
    return Error::success();
  }

  /// Empty unless Unit defines it.
  StringRef fileOfMain(const Record &Unit) {
    auto [Known, IsNew] = MainFiles.try_emplace(&Unit);
    const Hash Main = hashOf("main");
    if (IsNew)
      for (Outline Shape = Unit.Symbols.outline();
           const SymbolOutline &S : Shape.Symbols)
        if (S.Name == Main && S.Link != Linkage::Undefined)
          Known->second = Unit.Files[S.File].Path;
    return Known->second;
  }

  /// Taking a product for a test would call all of its code test-only, so it
  /// takes two signs. CTest also runs products, and doctest lives inside them.
  Purpose purposeOf(const BuiltBinary &Built) {
    const Binary &Program = *Built.Content;
    if (Program.Kind != BinaryKind::Executable)
      return Program.Kind == BinaryKind::Archive ? Purpose::Part
                                                 : Purpose::Product;
    bool HasCases = false, HasOwnMain = false;
    bool IsNamedSo = looksLikeTest(Program.Path);
    for (const auto &Unit : Program.Units) {
      HasCases |= !Unit->Registrations.empty();
      if (StringRef File = fileOfMain(*Unit); !File.empty()) {
        HasOwnMain = !Result.Owners.isVendored(File);
        IsNamedSo |= HasOwnMain && looksLikeTest(File);
      }
    }
    bool IsTest = HasCases ? IsNamedSo || !HasOwnMain
                           : IsNamedSo && (RunByCTest.empty() ||
                                           RunByCTest.contains(Built.Path));
    return IsTest && !Result.Shipped.contains(Program.Path) ? Purpose::Test
                                                            : Purpose::Product;
  }

  Workspace &Paths;
  const InventoryOptions &Options;
  Inventory &Result;
  Cache Memos;
  std::unique_ptr<BuildRules> Rules;
  BinaryReader Reader;
  llvm::SetVector<const BuiltBinary *> Binaries;
  llvm::StringSet<> Commands;
  llvm::StringSet<> RunByCTest;
  llvm::DenseMap<const Record *, StringRef> MainFiles;
};

} // namespace

bool Inventory::isPublicHeader(StringRef Path) const {
  return !isSourceFile(Path) &&
         (Shipped.contains(Path) || anyMatches(Config.PublicHeaders, Path));
}

Expected<Inventory> takeInventory(const InventoryOptions &Options) {
  std::vector<Workspace> Builds;
  for (const std::string &Directory : Options.BuildDirectories.empty()
                                          ? Strings{""}
                                          : Options.BuildDirectories) {
    Expected<Workspace> Paths = Workspace::find(Directory, Options.Root);
    if (!Paths)
      return Paths.takeError();
    if (!Builds.empty() && Paths->Root != Builds.front().Root)
      return failure(Directory + " builds " + Paths->Root + ", not " +
                     Builds.front().Root +
                     ". Only builds of one checkout can be merged.");
    Builds.push_back(std::move(*Paths));
  }
  const Workspace &First = Builds.front();
  Expected<Settings> Config = loadSettings(First.display(SettingsFile));
  if (!Config)
    return Config.takeError();
  Inventory Result{First, Ownership(First.Root), std::move(Config->DeadCode)};
  Result.IsWholeBuild = Options.Programs.empty();

  std::vector<Strings> Programs(Builds.size());
  for (const std::string &Named : Options.Programs) {
    std::string Path = realPath(Named);
    auto Home = llvm::find_if(Builds, [&](const Workspace &Build) {
      return pathBelow(Build.BuildDirectory, Path).has_value();
    });
    Programs[Home == Builds.end() ? 0 : Home - Builds.begin()].push_back(Path);
  }
  for (auto [Build, Named] : llvm::zip(Builds, Programs))
    if (Result.IsWholeBuild || !Named.empty())
      if (Error Failed = BuildSurvey(Build, Options, Result).run(Named))
        return Failed;
  return Result;
}

} // namespace tia::dead
