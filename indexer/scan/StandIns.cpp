#include "indexer/scan/StandIns.h"
#include "indexer/record/RecordCodec.h"
#include "indexer/scan/HeaderScan.h"
#include "indexer/scan/Remedies.h"
#include "support/Files.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Path.h"
#include <set>

namespace tia {

using llvm::sys::path::filename;

constexpr StringRef SwitchMemo = "stand-ins";

static std::string memoOf(const StandIn &Unit) {
  return "stand-in " + Unit.Step.Object;
}

static void fields(auto &Visit, Is<Reading> auto &R) {
  Visit(R.Object, R.Frame, R.Problem, R.Inputs, R.CompilerInputs,
        R.Branches.File, R.Branches.Line, R.Branches.FilesWithCode,
        R.Branches.MayCall);
}

bool isFrameworkText(StringRef Path) {
  for (StringRef Part :
       {"/include/gtest/", "/include/gmock/", "googletest/src/g",
        "googlemock/src/g", "/catch2/catch", "/catch2/internal/"})
    if (Path.contains(Part))
      return true;
  return llvm::is_contained({"catch.hpp", "catch_amalgamated.hpp",
                             "catch_amalgamated.cpp", "doctest.h"},
                            filename(Path));
}

Strings StandIn::inputs() const {
  Strings Files = Read.CompilerInputs;
  if (Files.empty())
    for (const SourceFile &File : Read.Inputs)
      Files.push_back(File.Path);
  return Files;
}

Expected<IndexReport> StandIns::indexAll() {
  if (!hasHelperFor("", Options))
    return failure("this install lacks libexec/tia. Install tia again.");
  Memos.put(SwitchMemo.str(), 1, "on");
  Expected<IndexReport> Report =
      Memos.Problem.empty() ? update(Wanted::All) : IndexReport();
  if (Report)
    Memos.flush();
  if (Report && !Memos.Problem.empty())
    return failure("the index " + Paths.display(Paths.portable(Memos.Path)) +
                   " cannot be used: " + Memos.Problem +
                   ". Delete it, or name another in TIA_DB.");
  return Report;
}

Error StandIns::refresh() {
  return Memos.get(SwitchMemo, 1) ? update(Wanted::Built).takeError()
                                  : Error::success();
}

/// A file may have been replaced and kept its time, so any change of its status
/// counts. But `configure_file` sets the mode each time that CMake runs. So an
/// object that was once newer than these very bytes stays so.
static std::string newerInputOf(const StandIn &Unit, Cache &Memos) {
  std::optional<FileStatus> Built = statusOf(Unit.Step.Object);
  if (!Built)
    return "";
  Hash Contents = Unit.Object.Code.Content;
  for (const SourceFile &File : Unit.Read.Inputs)
    Contents = combine(Contents, combine(hashOf(File.Path), File.Content));
  std::string Memo = "up to date " + Unit.Step.Object;
  if (Memos.get(Memo, Contents))
    return "";
  for (const std::string &File : Unit.inputs())
    if (statusOf(File).value_or(FileStatus()).Touched > Built->Modified)
      return File;
  Memos.put(Memo, Contents, "yes");
  return "";
}

Expected<IndexReport> StandIns::update(Wanted Which) {
  Expected<std::vector<CompileStep>> Steps = readCompileSteps(Rules, Paths);
  if (!Steps)
    return Steps.takeError();
  if (Steps->empty())
    return failure("found no compile commands for " +
                   Paths.display(Paths.portable(Paths.BuildDirectory)) + ". " +
                   howToGetCompileCommands(Paths) + ".");
  OwnBuild = hashOfInstall(Options, Memos);
  IndexReport Report;
  readObjects(std::move(*Steps), Which, Report);

  std::vector<StandIn *> Stale, NewlyBuilt;
  for (StandIn &Unit : Units)
    if (!recall(Unit))
      Stale.push_back(&Unit);
    else if (Unit.Read.Object != Unit.Object.Code.Content)
      NewlyBuilt.push_back(&Unit);
  inspect(NewlyBuilt);
  // An interrupted run keeps the batches that it has finished.
  constexpr size_t BatchSize = 500;
  for (size_t Done = 0; Done < Stale.size(); Done += BatchSize) {
    auto Batch = ArrayRef(Stale).drop_front(Done).take_front(BatchSize);
    parse(Batch, Done, Stale.size());
    inspect(Batch);
  }
  for (StandIn &Unit : Units)
    Unit.NewerInput = newerInputOf(Unit, Memos);
  Memos.flush();
  Report.Parsed = Stale.size();
  Report.UpToDate = Units.size() - Stale.size();
  Report.Foreign = llvm::count_if(
      Units, [](const StandIn &Unit) { return Unit.Read.Frame.empty(); });
  return Report;
}

void StandIns::readObjects(std::vector<CompileStep> Steps, Wanted Which,
                           IndexReport &Report) {
  // Bear appends, so the last entry for an object is the current one.
  std::map<std::string, CompileStep *> Latest;
  for (CompileStep &Step : Steps)
    if (!isAssemblyFile(Step.Source))
      Latest[Step.Object] = &Step;
  auto Chosen = llvm::to_vector(llvm::make_second_range(Latest));

  std::vector<Member> Objects(Chosen.size());
  std::vector<Hash> Wholes(Chosen.size());
  llvm::parallelFor(0, Chosen.size(), [&](size_t I) {
    std::optional<InputFile> File = llvm::expectedToOptional(
        readInputFile(Chosen[I]->Object, DebugInformation::Skip));
    if (!File || File->Kind != InputKind::Object)
      return;
    Objects[I] = std::move(File->Members.front());
    Objects[I].releaseFile();
    if (!Objects[I].HasRecords)
      Wholes[I] = hashOf(readText(Chosen[I]->Object));
  });
  for (auto [Step, Object, Whole] : llvm::zip(Chosen, Objects, Wholes)) {
    Imported.insert(Object.Code.Imports.begin(), Object.Code.Imports.end());
    if (Object.HasRecords || (!Whole && usesPlugin(*Step))) {
      ++Report.WithPlugin;
    } else if (!isRegularFile(Step->Source)) {
      ++Report.Missing;
    } else if (Whole || Which == Wanted::All) {
      Units.push_back({std::move(*Step), std::move(Object)});
      ByContent.emplace(Units.back().Object.Code.Content, &Units.back());
      ByContent.emplace(Whole, &Units.back());
    }
  }
}

Hash StandIns::stampOf(const CompileStep &Step) {
  Strings Facts = wordsWithoutOutputs(Step);
  Facts.insert(Facts.end(),
               {Step.Directory, Compilers.of(Step).Name, Paths.Root});
  return combine(hashOf(Facts), OwnBuild);
}

Hash StandIns::contentOf(const std::string &Path) {
  auto [Known, IsNew] = Contents.try_emplace(Path);
  if (IsNew && isRegularFile(Path))
    Known->second = hashOf(readText(Path));
  return Known->second;
}

bool StandIns::recall(StandIn &Unit) {
  Reading &Read = Unit.Read;
  std::optional<std::string> Stored =
      Memos.get(memoOf(Unit), stampOf(Unit.Step));
  if (!Stored || !fromBytes(*Stored, Read))
    return false;
  // Before the build, Inputs holds the system's headers too. A failure may
  // have been for lack of a generated one.
  bool IsFirstBuild =
      !Read.Object && !Read.Frame.empty() && !Read.CompilerInputs.empty();
  return (Read.Object == Unit.Object.Code.Content || IsFirstBuild) &&
         llvm::all_of(Read.Inputs, [&](const SourceFile &File) {
           return contentOf(File.Path) == File.Content;
         });
}

void StandIns::parse(ArrayRef<StandIn *> Batch, size_t Done, size_t Total) {
  std::vector<ExtractionJob> Jobs;
  for (const StandIn *Unit : Batch)
    Jobs.push_back(Compilers.jobFor(Unit->Step, Options));
  ExtractionOptions Counted = Options;
  Counted.OnProgress = [&](size_t More, size_t, StringRef Source) {
    Options.OnProgress(Done + More, Total, Source);
  };
  extractRecords(Jobs, {}, Counted);
  for (auto [Unit, Job] : llvm::zip(Batch, Jobs))
    Unit->Read = {.Frame = std::move(Job.Frame),
                  .Problem = std::move(Job.Problem)};
}

static std::optional<Record> recordIn(StringRef Bytes) {
  auto Frames = llvm::expectedToOptional(splitFrames(Bytes));
  if (!Frames || Frames->empty())
    return std::nullopt;
  return llvm::expectedToOptional(decodeRecord(Frames->front()));
}

/// A branch that the text does not show, such as one on a library's macro.
static bool definesMore(const Member &Object, const Record &Unit) {
  llvm::DenseSet<StringRef> Known;
  for (const Symbol &S : Unit.Symbols) {
    if (S.Link != Linkage::Undefined)
      Known.insert(S.Name);
    if (S.Kind == SymbolKind::Assembly)
      for (SymbolIndex Mentioned : S.Edges)
        Known.insert(Unit.Symbols[Mentioned].Name);
  }
  // For an abstract class, Clang emits only the constructor and destructor
  // that a derived class calls.
  auto HasVariant = [&](std::string Name) {
    for (size_t At = 0; At + 1 < Name.size(); ++At)
      if (llvm::is_contained({"C1", "D0", "D1"},
                             StringRef(Name).substr(At, 2))) {
        char Own = std::exchange(Name[At + 1], '2');
        if (Known.contains(Name))
          return true;
        Name[At + 1] = Own;
      }
    return false;
  };
  // Sanitizers and coverage add names with a dot or two underscores.
  return llvm::any_of(Object.StrongDefines, [&](StringRef Name) {
    return !Known.contains(Name) && !Name.contains('.') &&
           !Name.starts_with("__") && !HasVariant(Name.str());
  });
}

void StandIns::inspect(ArrayRef<StandIn *> Batch) {
  std::vector<Reading *> ToScan;
  std::vector<const CompileStep *> Steps;
  for (StandIn *Unit : Batch) {
    Reading &Read = Unit->Read;
    Read.Object = Unit->Object.Code.Content;
    Read.Inputs = {{Unit->Step.Source, contentOf(Unit->Step.Source)}};
    Read.CompilerInputs.clear();
    if (std::optional<Record> Parsed = recordIn(Read.Frame)) {
      Read.Inputs = Parsed->Files;
      Strings Files;
      for (SourceFile &File : Read.Inputs)
        Files.push_back(File.Path =
                            Paths.canonical(Unit->Step.Directory, File.Path));
      Read.Branches = branchesIn(Files, Unit->Step);
      if (!Read.Branches.MayCall && definesMore(Unit->Object, *Parsed))
        Read.Branches = {Unit->Step.Source, 0, {Unit->Step.Source}, true};
    }
    if (!Read.Object || !Read.Branches.File.empty() || Read.Frame.empty()) {
      ToScan.push_back(&Read);
      Steps.push_back(&Unit->Step);
    }
  }

  std::vector<Strings> Lists = scanHeaders(Steps, Paths, Options.Jobs);
  for (auto [Read, Files] : llvm::zip(ToScan, Lists)) {
    llvm::StringSet<> Seen;
    for (const SourceFile &File : Read->Inputs)
      Seen.insert(File.Path);
    for (const std::string &File : Files) {
      bool IsOwn = !Paths.portable(File).starts_with('/');
      if (IsOwn)
        Read->CompilerInputs.push_back(File);
      if ((IsOwn || !Read->Object) && Seen.insert(File).second)
        Read->Inputs.push_back({File, contentOf(File)});
    }
    if (Files.empty() && Read->Object && !Read->Frame.empty()) {
      Read->Frame.clear();
      Read->Problem = "its own compiler does not list its headers for -M";
    }
  }
  for (const StandIn *Unit : Batch)
    Memos.put(memoOf(*Unit), stampOf(Unit->Step), toBytes(Unit->Read));
  Memos.flush();
}

Branching StandIns::branchesIn(const Strings &Files, const CompileStep &Step,
                               const FileOverlay &Overlay) {
  if (!Compilers.jobFor(Step, Options).Major.empty())
    return {};
  std::vector<ScannedFile> Scanned;
  for (const std::string &File : Files) {
    if (Paths.portable(File).starts_with('/') || isFrameworkText(File))
      continue;
    auto Old = Overlay.find(File);
    std::string Text = Old == Overlay.end() ? File : Old->second.value_or("");
    auto [Known, IsNew] = Conditionals.try_emplace(Text);
    if (IsNew)
      Known->second = findConditionals(readText(Text));
    Scanned.push_back({File, Known->second});
  }
  // Each compiler has its own number for a standard that it knows as a draft.
  bool IsDraft = llvm::any_of(Step.Words, [](StringRef Word) {
    return Word.starts_with("-std=") && Word.drop_back().ends_with("2") &&
           !Word.ends_with("20");
  });
  Strings Differing = Compilers.macrosUnlikeClangs(Step);
  if (IsDraft)
    Differing.insert(Differing.end(), {"__cplusplus", "__STDC_VERSION__"});
  return findBranching(Scanned, Differing);
}

const StandIn *StandIns::find(const Member &Object, StringRef Container) const {
  const StandIn *Found = nullptr;
  for (const StandIn *Unit : llvm::make_second_range(
           llvm::make_range(ByContent.equal_range(Object.Code.Content))))
    if (Object.Name.empty()
            ? Unit->Step.Object == Container
            : !Found && filename(Unit->Step.Object) == filename(Object.Name))
      Found = Unit;
  return Found && !Found->Read.Frame.empty() ? Found : nullptr;
}

Strings StandIns::notes() const {
  auto Show = [&](StringRef Path) {
    return Paths.display(Paths.portable(Path));
  };
  Strings Notes;
  std::map<std::string, size_t> Branches;
  std::set<std::string> Newer;
  for (const StandIn &Unit : Units) {
    const Branching &Where = Unit.Read.Branches;
    if (!Unit.NewerInput.empty())
      Newer.insert(Show(Unit.NewerInput));
    if (Unit.Read.Frame.empty())
      Notes.push_back(Show(Unit.Step.Source) +
                      " counts as foreign code, since Clang cannot stand in "
                      "for its compiler: " +
                      Unit.Read.Problem + ".");
    else if (!Where.File.empty())
      ++Branches[Show(Where.File) +
                 (Where.Line ? ":" + std::to_string(Where.Line) : "")];
  }
  for (const std::string &File : Newer)
    Notes.push_back(File +
                    " was written after an object that reads it was built. If "
                    "building again leaves it so, touch the file.");
  for (const auto &[Place, Count] : Branches)
    Notes.push_back(Place + " depends on the compiler's identity, so " +
                    (Count == 1 ? "1 unit is also judged by the content of its"
                                : std::to_string(Count) +
                                      " units are also judged by the content "
                                      "of their") +
                    " files. A build with Clang selects less.");
  return Notes;
}

} // namespace tia
