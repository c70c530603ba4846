// Gathers the causes, which are nodes that count as changed. Some come from the
// diff of the program's graph; the others are escapes and declarations, which
// change with files and with other binaries.
#include "selector/select/Comparison.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/SymbolNames.h"
#include "selector/graph/Walk.h"
#include "selector/select/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

using llvm::sys::path::filename;

void Findings::addSymbol(SymbolChange Change) {
  std::lock_guard Lock(Mutex);
  Symbols.insert(std::move(Change));
}

void Findings::addNote(const std::string &Text, size_t Tests) {
  std::lock_guard Lock(Mutex);
  Notes[Text] += Tests;
}

void Findings::addWholeProgram(const std::string &Path, std::string Why) {
  std::lock_guard Lock(Mutex);
  WholePrograms[Path] = std::move(Why);
}

static std::vector<ClassifiedFile> changedFiles(const Snapshot &Before,
                                                const Snapshot &Now,
                                                const Settings &Config,
                                                const Layout &Places) {
  if (llvm::equal(Before.Files, Now.Files))
    return {};
  return FileClassifier(Before, Now, Config, Places).changes();
}

Comparison::Comparison(const Snapshot &Before, const Snapshot &Now,
                       const Settings &Config, const SelectOptions &Options,
                       Findings &Found)
    : Before(Before), Files(changedFiles(Before, Now, Config, Options.Places)),
      Now(Now), Config(Config), Options(Options), Found(Found),
      Maker(surroundingsOf(Now, Config, Options.Places), Options.Layers),
      Then(Before, Maker, Options.Places), Today(Now, Maker, Options.Places) {}

std::optional<std::string> Comparison::changedFile(
    llvm::function_ref<bool(const ClassifiedFile &)> Matters) const {
  auto First = llvm::find_if(Files, Matters);
  if (First == Files.end())
    return std::nullopt;
  size_t Others = llvm::count_if(Files, Matters) - 1;
  std::string Path = Options.Display(First->Path);
  if (Others)
    return Path + " and " + counted(Others, "more file") + " changed";
  return Path + (First->What == Edit::Changed ? " " : " was ") +
         nameOf(First->What).str();
}

std::optional<std::string> Comparison::changedBinary(Filter Matters) {
  bool AnyMatters = false;
  // Those under test first, since their answer may be known already.
  for (bool IsUnderTest : {true, false})
    for (const Program &P : Now.Programs)
      if (P.IsUnderTest == IsUnderTest && !P.isScript() && Matters(P)) {
        AnyMatters = true;
        if (hasChanged(P))
          return Options.Display(P.Path) + " changed";
      }
  for (const Program &P : Before.Programs)
    if (!P.isScript() && !Now.find(P.Path) && Matters(P))
      return Options.Display(P.Path) + " is no longer built";
  if (AnyMatters && !Options.StaleHelpers().empty())
    return Options.StaleHelpers();
  return std::nullopt;
}

Comparison::Origins Comparison::originsOf(const Program &Subject) {
  Origins All;
  for (const auto &B : Subject.Binaries) {
    const Origins &Own = KnownOrigins.get(B.get(), [&] {
      Origins Found;
      for (const auto &Unit : B->Units) {
        Found.Compilers.insert(Unit->Compiler);
        Found.HashVersions.insert(Unit->HashVersion);
      }
      return Found;
    });
    All.Compilers.insert(Own.Compilers.begin(), Own.Compilers.end());
    All.HashVersions.insert(Own.HashVersions.begin(), Own.HashVersions.end());
  }
  return All;
}

static std::optional<Cause> compilerCause(const std::set<StringRef> &Was,
                                          const std::set<StringRef> &Is) {
  if (Was == Is)
    return std::nullopt;
  auto Spell = [](const std::set<StringRef> &Names) {
    return Names.empty() ? "no plugin" : llvm::join(Names, " and ");
  };
  return Cause{"the baseline was built with " + Spell(Was) +
                   ", and this build with " + Spell(Is),
               "Take a new snapshot."};
}

/// Nearly every function would differ, for a reason that no user could guess.
static std::optional<Cause> hashVersionCause(const std::set<uint32_t> &Was,
                                             const std::set<uint32_t> &Is) {
  if (Was == Is)
    return std::nullopt;
  auto Spell = [](const std::set<uint32_t> &Versions) {
    return llvm::join(
        llvm::map_range(Versions,
                        [](uint32_t Version) { return llvm::utostr(Version); }),
        " and ");
  };
  return Cause{
      "the baseline has hash version " + Spell(Was) + ", and this build " +
          Spell(Is),
      Is == std::set{CurrentHashVersion}
          ? "Take a new snapshot."
          : "Rebuild from scratch; with sccache, set SCCACHE_RECACHE=1."};
}

/// Whether the same text went into both, as far as tia can see.
static bool hasSameInputs(const Binary &A, const Binary &B) {
  return llvm::equal(A.Units, B.Units,
                     [](const auto &X, const auto &Y) {
                       return X->Files == Y->Files && X->Options == Y->Options;
                     }) &&
         llvm::equal(A.Foreign, B.Foreign, [](const auto &X, const auto &Y) {
           return X.Content == Y.Content;
         });
}

std::optional<Cause> Comparison::wholeProgramCause(const Program &Old,
                                                   const Program &Subject) {
  if (Old.isScript() != Subject.isScript())
    return Cause{Options.Display(Subject.Path) + " is another kind of file now",
                 "Take a new snapshot."};
  for (const auto &B : Old.Binaries)
    if (auto [What, Remedy] = StringRef(B->Problem).rsplit(". "); !What.empty())
      return Cause{What.str(), Remedy.str()};
  // At a base revision, every unit of it may be missing.
  if (Old.Problem.empty() && !Old.isScript() &&
      Old.Binaries.front()->Units.empty() !=
          Subject.Binaries.front()->Units.empty())
    return Cause{"all of " + Options.Display(Subject.Path) + " is new"};
  Origins Earlier = originsOf(Old), Present = originsOf(Subject);
  if (auto Why = compilerCause(Earlier.Compilers, Present.Compilers))
    return Why;
  if (auto Why = hashVersionCause(Earlier.HashVersions, Present.HashVersions))
    return Why;
  auto Script = changedFile(
      [](const ClassifiedFile &F) { return F.is(FileClass::BuildScript); });
  for (const auto &B : Subject.Binaries) {
    auto Was = llvm::find_if(Old.Binaries,
                             [&](const auto &O) { return O->Path == B->Path; });
    if (Was == Old.Binaries.end() || B->Units.empty())
      continue;
    std::string Path = Options.Display(B->Path);
    std::string Remedy =
        B->Linked.Source == LinkSource::None
            ? "Build with Ninja or CMake, or link with -Wl,--dependency-file=" +
                  filename(B->Path).str() + ".link.d beside it."
            : "Give the linker each object by itself.";
    bool HasOtherBytes = B->Content != (*Was)->Content;
    if (HasOtherBytes && !B->Unexplained.empty())
      return Cause{Path + " changed, and holds code of unknown origin (" +
                       B->Unexplained + ")",
                   Remedy};
    if (B->Linked.Source == LinkSource::Command)
      continue;
    if (Script || (HasOtherBytes && hasSameInputs(**Was, *B)))
      return Cause{Script.value_or(Path + " changed") +
                       ", and tia cannot see how " + Path + " is linked",
                   "Build with Ninja or CMake, which show the link command."};
  }
  return std::nullopt;
}

void Comparison::addCodeCauses(const Program &Subject, Analysis &Of) {
  const Graph &Code = Of.Code;
  GraphDiff Diff = needsRecords(Options.Way)
                       ? diffGraphs(Of.OldCode, Code, Maker)
                       : GraphDiff();
  bool IsListed = Subject.IsUnderTest || Options.CompareAllBinaries;
  auto List = [&](const Node &N, Edit What) {
    if (auto Change =
            IsListed ? symbolChangeFor(N, What, Options) : std::nullopt)
      Found.addSymbol(std::move(*Change));
  };

  Causes &Result = Of.All;
  for (auto [Id, What] : Diff.Changes) {
    Node N = Code[Id];
    bool IsNew = What == Difference::Added || What == Difference::AddedCopy;
    if (N.Kind == NodeKind::Symbol &&
        llvm::any_of(Config.IgnoreSymbols,
                     [&](const Glob &G) { return namesSymbol(G, N.name()); })) {
      Found.addNote(readableName(N.name()) +
                    " changed, but `ignore_symbols:` lists it.");
      continue;
    }
    if (What != Difference::Options || !N.File.empty())
      List(N, IsNew ? Edit::Added : Edit::Changed);
    if (What != Difference::AddedCopy)
      Result[Id] = causeOf(N, What, Options);
  }
  for (NodeId Id : Diff.Removed)
    List(Of.OldCode[Id], Edit::Removed);
  for (auto [Was, Is] : Diff.Recompiled)
    Found.addNote(
        "Compile options changed, so all code compiled with them counts as "
        "changed: " +
        describeOptions(Was->Options, Is->Options) + ".");

  if (Options.Way == Strategy::File)
    addFileCauses(Code, Result);
  for (const auto &[Id, Declared] : Code.FileDeclarations)
    if (auto File = changedFile([&, &G = *Declared](const ClassifiedFile &F) {
          return Options.Places.matches(G, F.Path);
        }))
      Result[Id] = {*File};
}

void Comparison::walkBack(Analysis &Of) const {
  auto Keys = llvm::make_first_range(Of.All);
  Of.Changes.assign(Keys.begin(), Keys.end());
  Of.Reach.emplace(Of.Code, Of.Changes);
}

std::unique_ptr<Comparison::Analysis>
Comparison::analyse(const Program &Old, const Program &Subject,
                    StartUpView View) {
  auto [Code, OldCode] = Maker.of(Subject, Now, Old, Before, View);
  std::unique_ptr<Analysis> Of(
      new Analysis{std::move(OldCode), std::move(Code)});
  addCodeCauses(Subject, *Of);
  walkBack(*Of);
  return Of;
}

bool Comparison::reachesChange(const Analysis &Of) {
  // Composition roots narrow the tests of their own program only.
  return Of.Reach->reaches(Of.Code.WholeProgram) ||
         Of.Reach->isShielded(Of.Code.WholeProgram);
}

bool Comparison::isUntouched(const Program &Old, const Program &Subject) {
  return Options.Way == Strategy::Symbol && Maker.haveSameCode(Old, Subject) &&
         llvm::all_of(Subject.Binaries, [](const auto &B) {
           return llvm::all_of(B->Units, [](const auto &Unit) {
             return Unit->Markers.empty() &&
                    !Unit->Symbols.summary().Unhashable;
           });
         });
}

bool Comparison::mayUseChangedThings(const Program &Subject) {
  return Maker.escapesOf(Subject).leadsToBinaries() ||
         changedFile(
             [](const ClassifiedFile &F) { return F.is(FileClass::Data); }) ||
         llvm::any_of(Subject.Tests, [&](const TestCase &Test) {
           return !declaredFor(Test).empty();
         });
}

bool Comparison::hasChanged(const Program &Subject) {
  return Changed.get(&Subject, [&] { return findWhetherChanged(Subject); });
}

bool Comparison::findWhetherChanged(const Program &Subject) {
  const Program *Old = Before.find(Subject.Path);
  if (Old && !needsRecords(Options.Way))
    return buildGraphCause(*Old, Subject, [](StringRef) { return true; })
        .has_value();
  if (!Old || wholeProgramCause(*Old, Subject))
    return true;
  return !isUntouched(*Old, Subject) &&
         reachesChange(*analyse(*Old, Subject, StartUpView::Whole));
}

static NamedFiles namesInCommands(const Program &Subject,
                                  ArrayRef<uint32_t> Entries) {
  NamedFiles Names;
  for (uint32_t Index : Entries)
    for (const std::string &Word : Subject.EntryWords[Index])
      Names.addNamesIn(Word);
  return Names;
}

/// The names by which Subject, or a program that it starts, could start
/// another test program.
static NamedFiles namesKnownTo(const Program &Subject, const Snapshot &Now) {
  NamedFiles Names;
  for (const Program &P : Now.Programs)
    if (&P == &Subject || P.Framework.empty())
      for (const auto &B : P.Binaries)
        for (const auto &Unit : B->Units)
          if (!isFrameworkFile(Unit->mainFile()))
            for (StringRef Text : Unit->Literals) {
              Names.addNamesIn(Text);
              // It may run itself with another filter.
              if (&P == &Subject && (Text.contains("/proc/self/exe") ||
                                     Text.contains("--gtest_")))
                Names.add(filename(Subject.Path));
            }
  for (const Strings &Words : Subject.EntryWords)
    for (const std::string &Word : ArrayRef(Words).drop_front())
      Names.addNamesIn(Word);
  return Names;
}

void Comparison::addEscapeCauses(const Program &Subject, const Graph &Code,
                                 Causes &Result) {
  auto IsUsed = [&](Escape Kind) {
    bool HasUser = false;
    Code.forEachUser(Code.escape(Kind), [&](NodeId) { HasUser = true; });
    return HasUser;
  };
  if (auto File = changedFile(
          [](const ClassifiedFile &F) { return F.is(FileClass::Data); }))
    Result[Code.escape(Escape::Files)] = {
        *File + ", and any test that opens files may read it",
        "Declare its readers with TIA_DEPENDS_ON_FILE or `depends:`, list it "
        "under `ignore:`, or use `tia trace`."};

  if (IsUsed(Escape::Programs)) {
    NamedFiles Names = namesKnownTo(Subject, Now);
    if (auto Binary = changedBinary([&](const Program &P) {
          return (P.Framework.empty() && P.Path != Subject.Path) ||
                 Names.contains(filename(P.Path));
        }))
      Result[Code.escape(Escape::Programs)] = {
          *Binary + ", and any test that starts programs may use it",
          "Name the program with TIA_DEPENDS_ON_FILE beside the call, or under "
          "`depends:`."};
    else if (auto File = changedFile([](const ClassifiedFile &F) {
               return F.is(FileClass::Inert) || F.is(FileClass::BuildScript);
             }))
      Result[Code.escape(Escape::Programs)] = {
          *File + ", and any test that starts programs may have it read",
          "List it under `ignore:`, or name the program with "
          "TIA_DEPENDS_ON_FILE beside the call."};
  }
  if (IsUsed(Escape::Modules))
    if (auto Binary = changedBinary(
            [&](const Program &P) { return isModuleOf(Subject, P); }))
      Result[Code.escape(Escape::Modules)] = {
          *Binary + ", and any test that reaches dlopen may load it",
          "Name the module with TIA_DEPENDS_ON_FILE beside the call, or under "
          "`depends:`."};
  for (const auto &[Id, Declared] : Code.FileDeclarations)
    if (auto Binary = changedBinary([&, &G = *Declared](const Program &P) {
          return Options.Places.matches(G, P.Path);
        }))
      Result[Id] = {*Binary};
}

std::vector<Glob> Comparison::declaredFor(const TestCase &Test) const {
  std::vector<Glob> Globs;
  for (const Dependency &Declared : Config.Depends)
    if (anyMatches(Declared.Tests, Test.Name))
      llvm::append_range(Globs, Declared.Files);
  return Globs;
}

bool Comparison::declaresNothing(const TestCase &Test) const {
  return llvm::any_of(Config.Depends, [&](const Dependency &Declared) {
    return Declared.Files.empty() && anyMatches(Declared.Tests, Test.Name);
  });
}

void Comparison::select(Decision &Test, const Cause &Why) {
  Test.IsSelected = true;
  Test.Reason = Why.Text;
  if (!Why.Remedy.empty())
    Found.addNote(Why.Text + ". " + Why.Remedy, 1);
}

void Comparison::selectAll(llvm::MutableArrayRef<Decision> Tests,
                           const Verdicts &Pending) {
  for (auto [Test, Why] : llvm::zip(Tests, Pending))
    if (Why)
      select(Test, *Why);
}

std::optional<Cause> Comparison::scriptCause(Decision &Test) {
  std::vector<Glob> Declared = declaredFor(*Test.Test);
  NamedFiles Names = namesInCommands(*Test.Owner, Test.Test->Entries);
  auto IsKnown = [&](StringRef Path) {
    return Names.contains(filename(Path)) ||
           llvm::any_of(Declared, [&](const Glob &G) {
             return Options.Places.matches(G, Path);
           });
  };
  std::optional<std::string> What =
      changedFile([&](const ClassifiedFile &F) { return IsKnown(F.Path); });
  if (!What)
    What = changedBinary([&](const Program &P) { return IsKnown(P.Path); });
  if (What)
    return Cause{*What};
  if (!Declared.empty() || declaresNothing(*Test.Test)) {
    Test.Reason = "nothing that `depends:` or its command names has changed";
    return std::nullopt;
  }
  What = changedFile([](const ClassifiedFile &F) {
    return F.is(FileClass::Data) || F.is(FileClass::Inert) ||
           F.is(FileClass::BuildScript) ||
           (F.is(FileClass::CompileInput) && F.What != Edit::Changed);
  });
  if (!What)
    What = changedBinary([](const Program &) { return true; });
  if (What)
    return Cause{*What + ", and a script may use anything",
                 "List what it uses under `depends:`."};
  Test.Reason = "no binary of the build and no data file changed";
  return std::nullopt;
}

void Comparison::decide(const Program &Subject,
                        llvm::MutableArrayRef<Decision> Tests) {
  const Program &Old = *Before.find(Subject.Path);
  llvm::DenseMap<std::pair<StringRef, char>, Hash> Invocations(
      Old.Tests.size());
  for (const TestCase &Test : Old.Tests)
    Invocations[{Test.Name, Test.IsWholeEntry}] = Test.Invocation;
  std::optional<Cause> Whole =
      needsRecords(Options.Way) || Old.isScript() != Subject.isScript()
          ? wholeProgramCause(Old, Subject)
          : std::nullopt;

  for (Decision &Test : Tests) {
    auto Was = Invocations.find({Test.Test->Name, Test.Test->IsWholeEntry});
    if (Whole)
      select(Test, *Whole);
    else if (Was == Invocations.end())
      select(Test, {NewTest.str()});
    else if (Was->second != Test.Test->Invocation)
      select(Test, {"the command, environment or properties in CTest changed",
                    "They can alter any test, so there is no remedy."});
  }
  if (Whole && !Whole->Remedy.empty())
    Found.addWholeProgram(Subject.Path, Whole->Text + ". " + Whole->Remedy);
  if (Whole)
    return;
  if (Subject.isScript()) {
    Verdicts Pending;
    for (Decision &Test : Tests)
      Pending.push_back(Test.IsSelected ? std::nullopt : scriptCause(Test));
    applyTraces(Old, Subject, nullptr, Tests, Pending);
    return selectAll(Tests, Pending);
  }
  if (!needsRecords(Options.Way))
    decideByBuildGraph(Old, Subject, Tests);
  // Files, declarations and other programs count under every strategy.
  decideByWalk(Old, Subject, Tests);
}

} // namespace tia
