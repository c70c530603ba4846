// Before the build there are no records, so this goes by files: a program is
// needed if the rules make it from one that changed. The build tool knows the
// headers of up-to-date objects, and the compiler is asked about the others.
#include "indexer/scan/HeaderScan.h"
#include "selector/run/RunTimeUses.h"
#include "selector/run/Targets.h"
#include "selector/snapshot/FileClasses.h"
#include "selector/snapshot/FileKinds.h"
#include "llvm/Support/Path.h"

namespace tia {
namespace {

/// An input of each unit whose headers are unknown.
constexpr StringRef AnySource = "<any source>";

class Forecast {
public:
  explicit Forecast(Project &Opened)
      : Opened(Opened), Paths(Opened.Paths), Rules(*Opened.Rules) {}

  Expected<BuildPlan> run(const BaselineChoice &Choice) && {
    if (Error Failed = findTests())
      return Failed;
    if (Error Failed = findChanges(revisionOf(Choice, Opened)))
      return Failed;
    if (Choice.UsesLocalResults)
      addRemembered();
    // Only a listing shows which program has the tests that always run.
    if (!Opened.Config.AlwaysRun.empty())
      Plan.Programs = Tests;
    for (const Entry *Script : Scripts)
      if (anyMatches(Opened.Config.AlwaysRun, Script->Name))
        needAll(ScriptAlwaysRuns, Script->Name);
    if (!Plan.WhyAll && !(Changes.empty() && Plan.Programs.empty()))
      if (Error Failed = followChanges())
        return Failed;
    if (Plan.WhyAll)
      Plan.Programs = Tests;
    return std::move(Plan);
  }

private:
  using enum FullBuildReason::Kind;

  void needAll(FullBuildReason::Kind What, std::string Subject = "") {
    if (!Plan.WhyAll)
      Plan.WhyAll = {What, std::move(Subject)};
  }

  /// Empty for a script. Until a program is built, test discovery leaves an
  /// entry such as `unit_test_NOT_BUILT` for it.
  std::string programOf(const Entry &Test) {
    StringRef Word = Test.Run.Words.empty() ? "" : StringRef(Test.Run.Words[0]);
    std::string Path = Paths.canonical(
        Test.Run.Directory.empty() ? Paths.BuildDirectory : Test.Run.Directory,
        Word);
    if (Rules.Targets.contains(Path))
      return Path;
    for (const auto &[Output, Name] : Rules.Targets)
      if (Word.starts_with(Name + "_NOT_BUILT"))
        return Output;
    return "";
  }

  Error findTests() {
    const ProjectOptions &Options = Opened.Options;
    if (Error Failed =
            readEntries(Paths, Options.Filter, EntryCommands::Declared)
                .moveInto(Entries))
      return Failed;
    // Such an entry lacks the labels of the tests that it stands for.
    if (!Options.Filter.Labels.empty())
      for (Entry &Test :
           llvm::expectedToOptional(readEntries(Paths, {Options.Filter.Config},
                                                EntryCommands::Declared))
               .value_or(std::vector<Entry>()))
        if (StringRef(Test.Name).contains("_NOT_BUILT"))
          Entries.push_back(std::move(Test));

    for (const std::string &Named : Options.Programs)
      Tests.insert(realPath(Named));
    if (!Tests.empty())
      return Error::success();
    for (const Entry &Test : Entries)
      if (std::string Path = programOf(Test); !Path.empty())
        Tests.insert(Path);
      else
        Scripts.push_back(&Test);
    for (const std::string &Output : llvm::make_first_range(Rules.Targets))
      if (Entries.empty() && !isCompiledFile(Output))
        Tests.insert(Output);
    return Error::success();
  }

  Error findChanges(const BaseRequest &Request) {
    if (Request.Revision.empty()) {
      needAll(NoRevision);
      return Error::success();
    }
    auto Scratch = ScratchFolder::create();
    if (!Scratch)
      return Scratch.takeError();
    Expected<RevisionDiff> Diff = diffWithRevision(Request, Paths, **Scratch);
    if (!Diff)
      return Diff.takeError();
    if (!Diff->Problem.empty())
      needAll(Quoted, Diff->Problem);
    // An untracked path may be a folder, or lie in a build directory.
    for (const FileState &File :
         scanFiles({}, {}, Rules, Paths, Opened.Memos)) {
      std::string Path = Paths.absolute(File.Path);
      for (StringRef At = Path; !At.empty();
           At = llvm::sys::path::parent_path(At))
        if (auto Found = Diff->Files.find(At.str());
            Found != Diff->Files.end() && Found->second.IsUntracked)
          Changes.insert(Path);
    }
    for (const auto &[Path, Old] : Diff->Files)
      if (!Old.IsUntracked)
        Changes.insert(Path);
    int64_t Configured = modified(Rules.Manifest);
    for (const std::string &Script : Rules.Scripts)
      if (!pathBelow(Paths.BuildDirectory, Script) &&
          modified(Script) > Configured)
        needAll(NotReconfigured, Paths.portable(Script));
    return Error::success();
  }

  /// A unit that cannot be preprocessed yet may read any source or header.
  Expected<llvm::StringMap<Strings>> unknownHeaders() {
    Expected<std::vector<CompileStep>> All = readCompileSteps(Rules, Paths);
    if (!All)
      return All.takeError();
    if (All->empty())
      needAll(UnknownHeaders);
    Strings Objects;
    for (const CompileStep &Step : *All)
      Objects.push_back(Step.Object);
    llvm::StringSet<> Stale;
    for (const Outdated &Step : Rules.outdated(Objects))
      Stale.insert(Step.Output);
    std::vector<const CompileStep *> Steps;
    for (const CompileStep &Step : *All)
      if (Stale.contains(Step.Object) || !isRegularFile(Step.Object))
        Steps.push_back(&Step);

    llvm::StringMap<Strings> Headers;
    std::vector<Strings> Lists = scanHeaders(Steps, Paths, Opened.Options.Jobs);
    for (auto [Step, Files] : llvm::zip(Steps, Lists)) {
      if (Files.empty()) {
        Files.push_back(AnySource.str());
        for (StringRef Output : Rules.Outputs.keys())
          if (isSourceOrHeader(Output))
            Files.push_back(Output.str());
      }
      Headers[Step->Object] = std::move(Files);
    }
    return Headers;
  }

  Error followChanges() {
    Expected<llvm::StringMap<Strings>> Headers = unknownHeaders();
    if (!Headers)
      return Headers.takeError();
    Strings Products, Data;
    llvm::append_range(Products, llvm::make_first_range(Rules.Targets));
    for (StringRef Output : Rules.Outputs.keys())
      if (!Rules.Targets.contains(Output.str()) && !isCompiledFile(Output) &&
          !isSourceOrHeader(Output) && !Output.contains("/CMakeFiles/") &&
          !Output.contains("/meson-") && !Output.ends_with(".symbols") &&
          !Output.ends_with(".cmake") && Output != Rules.Manifest &&
          llvm::sys::path::has_extension(Output))
        Data.push_back(Output.str());
    llvm::sort(Data);
    for (const auto &[Output, Step] : Rules.customSteps())
      if (!isSourceOrHeader(Output))
        Data.push_back(Output);
    llvm::append_range(Products, Data);
    InputGraph Graph(Products, Rules, *Headers);
    auto IsAffected = [&](StringRef Product) {
      std::set<StringRef> Inputs = Graph.inputsOf(Product);
      return llvm::any_of(Changes, [&](StringRef File) {
        return Inputs.contains(File) ||
               (Inputs.contains(AnySource) && isSourceOrHeader(File));
      });
    };

    if (Rules.HasFailed)
      needAll(Quoted, "Ninja does not say what the programs are made from.");
    bool MayBeRead = judgeFiles(Graph);
    for (const std::string &File : Data)
      if (IsAffected(File))
        needAll(GeneratedFromChange, Paths.portable(File));
    std::set<std::string> Affected;
    llvm::copy_if(llvm::make_first_range(Rules.Targets),
                  std::inserter(Affected, Affected.end()), IsAffected);
    for (const Entry *Script : Scripts)
      if (!isNarrowedAway(*Script, Affected) &&
          (MayBeRead || !Affected.empty()))
        needAll(ScriptMayUseChange, Script->Name);

    RunTimeUses Finder(Graph, Rules, Paths);
    std::map<std::string, std::vector<const Entry *>> ByProgram;
    for (const Entry &Test : Entries)
      ByProgram[programOf(Test)].push_back(&Test);
    for (const std::string &Test : Tests) {
      RunTimeUses::Uses Own = Finder.of(Test, ByProgram[Test]);
      if (Affected.contains(Test) || (Own.Leaves && MayBeRead) ||
          llvm::any_of(Inert,
                       [&](StringRef File) { return Own.mayName(File); }) ||
          llvm::any_of(Own.Binaries, [&](const std::string &Other) {
            return Affected.contains(Other);
          }))
        Plan.Programs.insert(Test);
    }
    addFixtures();
    for (const std::string &Test : Plan.Programs)
      Plan.Helpers.merge(Finder.of(Test, ByProgram[Test]).Binaries);
    return Error::success();
  }

  /// Gives whether a file changed that only scripts and other programs read.
  bool judgeFiles(const InputGraph &Graph) {
    // What the classifier needs to know: the inputs, scripts and test commands.
    auto Inputs = std::make_shared<Binary>();
    for (const std::string &Path : Changes)
      if (Graph.Direct.contains(Path))
        Inputs->OtherInputs.push_back(Paths.portable(Path));
    Snapshot State{{{.Binaries = {Inputs}}}};
    for (const Entry &Test : Entries)
      State.Programs[0].EntryWords.push_back(Test.Run.Words);
    for (const std::string &Script : Rules.Scripts)
      State.BuildScripts.push_back(Paths.portable(Script));
    Layout Places = Opened.Places;
    Places.IsFromRevision = true;
    FileClassifier Classes(State, State, Opened.Config, Places);

    bool MayBeRead = false;
    for (const std::string &Path : Changes) {
      ClassifiedFile File = Classes.classify(Paths.portable(Path));
      if (File.is(FileClass::Ignored) && !File.is(FileClass::Global) &&
          !File.is(FileClass::Declared))
        continue;
      bool IsCode = isSourceOrHeader(Path);
      // Today's rules do not show who used a source that is gone.
      if (File.is(FileClass::Global) || File.is(FileClass::BuildScript) ||
          File.is(FileClass::Data) || File.is(FileClass::Declared) ||
          (IsCode && !statusOf(Path)))
        needAll(FileMayConcernAll, File.Path);
      else if (File.is(FileClass::Inert))
        Inert.push_back(Path);
      MayBeRead |=
          File.is(FileClass::Inert) || File.is(FileClass::CompileInput);
    }
    return MayBeRead;
  }

  /// Declared files need all anyway, so only declared binaries are left.
  bool isNarrowedAway(const Entry &Script,
                      const std::set<std::string> &Affected) const {
    bool IsDeclared = false;
    const Layout &Places = Opened.Places;
    for (const Dependency &Declared : Opened.Config.Depends) {
      if (!anyMatches(Declared.Tests, Script.Name))
        continue;
      IsDeclared = true;
      for (const Glob &Files : Declared.Files)
        for (const std::string &Output : Affected)
          if (Places.matches(Files, Paths.portable(Output)))
            return false;
    }
    auto IsNamed = [&](StringRef Path) {
      return llvm::any_of(Script.Run.Words, [&](StringRef Word) {
        return Word.contains(llvm::sys::path::filename(Path));
      });
    };
    return IsDeclared && llvm::none_of(Affected, IsNamed) &&
           llvm::none_of(Changes, IsNamed);
  }

  void addTest(const TestId &Test, FullBuildReason::Kind IfScript) {
    if (std::string Path = Paths.absolute(Test.Program); Tests.contains(Path))
      Plan.Programs.insert(Path);
    else if (llvm::any_of(Scripts,
                          [&](const Entry *S) { return S->Name == Test.Name; }))
      needAll(IfScript, Test.Name);
  }

  /// Only a built program shows whether the inputs of its results still hold.
  void addRemembered() {
    for (const auto &[Test, Past] :
         lastRunBaseline(Paths.BuildDirectory, {.OnlyResults = true}).Results)
      if (Past.IsPending)
        addTest(Test, ScriptDidNotPass);
    for (const TestId &Test :
         ResultStore(resultsPath(Paths.BuildDirectory)).tests())
      addTest(Test, ScriptMayUseChange);
  }

  /// Fixtures and DEPENDS tie programs together in both directions.
  void addFixtures() {
    std::set<std::string> Tied;
    bool HasScript = false;
    llvm::StringSet<> Needed;
    for (const Entry &Test : Entries)
      for (const std::string &Name :
           llvm::concat<const std::string>(Test.Prerequisites, Test.CleanUps)) {
        Needed.insert(Name);
        Needed.insert(Test.Name);
      }
    for (const Entry &Test : Entries)
      if (Needed.contains(Test.Name))
        HasScript |= Tied.insert(programOf(Test)).first->empty();
    if (llvm::none_of(Tied, [&](const std::string &Path) {
          return Plan.Programs.contains(Path);
        }))
      return;
    if (HasScript)
      needAll(PrerequisiteIsScript);
    for (const std::string &Path : Tied)
      (Tests.contains(Path) ? Plan.Programs : Plan.Helpers).insert(Path);
  }

  Project &Opened;
  Workspace &Paths;
  BuildRules &Rules;
  BuildPlan Plan;
  std::vector<Entry> Entries;
  std::vector<const Entry *> Scripts;
  /// Canonical paths.
  std::set<std::string> Tests, Changes;
  Strings Inert;
};

} // namespace

Expected<BuildPlan> forecastPlan(Project &Opened,
                                 const BaselineChoice &Choice) {
  return Forecast(Opened).run(Choice);
}

} // namespace tia
