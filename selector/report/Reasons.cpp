#include "selector/report/Reasons.h"
#include "indexer/scan/Remedies.h"
#include "selector/report/Text.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

StringRef nameOf(CodeKind Kind) {
  constexpr StringRef Names[] = {"assembly block", "foreign object", "function",
                                 "link", "variable"};
  return Names[static_cast<int>(Kind)];
}

StringRef nameOf(Edit What) {
  constexpr StringRef Names[] = {"unchanged", "added", "changed", "removed"};
  return Names[static_cast<int>(What)];
}

StringRef nameOf(FileClass Class) {
  constexpr StringRef Names[] = {"global",       "compile input", "declared",
                                 "build script", "data",          "inert",
                                 "ignored"};
  return Names[static_cast<int>(Class)];
}

StringRef effectOf(FileClass Class) {
  constexpr StringRef Effects[] = {
      "selects all tests",
      "selects the tests that reach code whose hash it changes",
      "selects the tests that declare it",
      "selects scripts, and the tests whose code or commands it changes",
      "selects the tests that can open files",
      "selects only tests that run a script or another program",
      "selects nothing"};
  return Effects[static_cast<int>(Class)];
}

StringRef describe(FileDetail Detail) {
  switch (Detail) {
  case FileDetail::None:
    return "";
  case FileDetail::Settings:
    return "it holds tia's settings";
  case FileDetail::ListedAsGlobal:
    return "it is listed under `global:`";
  case FileDetail::RunningWorkflow:
    return "it defines the running CI job";
  case FileDetail::SetsUpBuild:
    return "it sets flags or dependencies from outside the build, which only "
           "--snapshot can judge";
  case FileDetail::Named:
    return "a string literal or a test command names it";
  case FileDetail::InNamedFolder:
    return "a string literal or a test command names its folder";
  case FileDetail::InTestDataFolder:
    return "it is in a folder of test data";
  case FileDetail::InTestFolder:
    return "it is in a test folder";
  case FileDetail::OtherBuild:
    return "a file of another build";
  case FileDetail::UncompiledSource:
    return "a source that this build does not compile";
  case FileDetail::CiFile:
    return "a CI file";
  case FileDetail::Metadata:
    return "editor or repository metadata";
  case FileDetail::Documentation:
    return "documentation";
  case FileDetail::TraceMap:
    return "it is a trace map";
  case FileDetail::NotScanned:
    return "git ignores it, or it is outside the project; declare it if a test "
           "reads it";
  }
  llvm_unreachable("unknown detail");
}

std::string describeNode(NodeKind Kind, StringRef Name,
                         const Workspace &Paths) {
  if (Kind == NodeKind::Foreign)
    return Paths.display(Name);
  if (Kind == NodeKind::Link)
    return "the link of " + Paths.display(Name);
  if (Kind == NodeKind::Registry)
    return Name.str() + " and the data that is registered with it";
  return (Kind == NodeKind::Dependency ? "the declared dependency on " : "") +
         Name.str();
}

std::string describe(const SymbolChange &Change, const Workspace &Paths) {
  return describeNode(Change.Kind == CodeKind::Foreign ? NodeKind::Foreign
                      : Change.Kind == CodeKind::Link  ? NodeKind::Link
                                                       : NodeKind::Symbol,
                      Change.Name, Paths);
}

namespace {
struct Wording {
  std::string Clause;
  /// Set if more tests are selected than the change itself needs.
  std::string Remedy;
};
} // namespace

static Wording wordChangedNode(NodeKind Kind, const std::string &Name) {
  switch (Kind) {
  case NodeKind::Foreign:
    return {Name + " changed and has no record",
            "If it is C or C++ of yours, compile it with the plugin."};
  case NodeKind::StartUp:
    return {"an initialiser was added, removed or moved",
            "Start-up is part of every test; a static variable inside a "
            "function is not."};
  case NodeKind::Link:
    return {"the options or scripts for " + Name + " changed",
            "They can alter any code, so there is no remedy."};
  case NodeKind::Test:
    return {"its registration changed"};
  case NodeKind::WholeProgram:
    return {"tests or definitions were added to the program or removed"};
  case NodeKind::Escape:
    return {"the exports that dlsym can find changed"};
  default:
    return {Name + " changed"};
  }
}

static Wording wordCause(const Reason &Why, const Workspace &Paths) {
  auto Path = [&] { return Paths.display(Why.Subject); };
  auto Name = [&] { return describeNode(Why.Node, Why.Subject, Paths); };
  auto List = [](const Strings &Items) {
    return Items.empty() ? "no plugin" : llvm::join(Items, " and ");
  };
  switch (Why.Kind) {
  case Cause::NothingReached:
    return {"it reaches nothing that changed"};
  case Cause::NotNamedAfterChange:
    return {"its file is not named after one that changed"};
  case Cause::NothingDeclaredChanged:
    return {"nothing that `depends:` or its command names has changed"};
  case Cause::NothingAScriptUsesChanged:
    return {"no binary of the build and no file changed"};
  case Cause::NothingBuilt:
    return {"no change reaches a test program, so none was built"};
  case Cause::AllRequested:
    return {"all were asked for"};
  case Cause::Planned:
    return {"planned"};
  case Cause::PlanHasOtherArguments:
    return {"the plan was made for other arguments after `--`",
            "Pass the same ones to `tia affected`."};
  case Cause::AlwaysRun:
    return {"it is listed under `always_run:`"};
  case Cause::DidNotPass:
    return {"it failed or did not run last time"};
  case Cause::NewTest:
    return {"it is new"};
  case Cause::EntryChanged:
    return {"its command, environment or properties changed, or the "
            "arguments after `--`",
            "They can alter any test, so there is no remedy."};
  case Cause::NoResult:
    return {"no result of it is stored"};
  case Cause::NoSharedResult:
    return {"no stored pass holds"};
  case Cause::Withdrawn:
    return {"its pass was withdrawn, since it failed elsewhere"};
  case Cause::SkippedItself:
    return {"it skipped itself last time"};
  case Cause::InputChanged:
    if (Why.Subject == PlaceInput)
      return {"it uses files beside the checkout, and passed in another place"};
    if (Why.Subject == ProcessorInput)
      return {"it passed on another kind of processor"};
    return {Path() + " changed"};
  case Cause::InputUnstable:
    return {Path() + " changed while the test last ran"};
  case Cause::ListingChanged:
    return {"the names in " + Path() + " changed, and the test listed them"};
  case Cause::VariableChanged:
    return {"the environment variable " + Why.Subject + " changed"};
  case Cause::Prerequisite:
    return {"it depends on " + Why.Subject +
            ", which is selected or has run since"};
  case Cause::Quoted:
    return {Why.Subject};
  case Cause::Problem:
    return {asClause(Why.Subject)};
  case Cause::GlobalFile:
    return {Path() + " changed, and " + describe(Why.Detail).str()};
  case Cause::OtherKindOfFile:
    return {Path() + " is another kind of file now", "Take a new snapshot."};
  case Cause::NewProgram:
    return {"all of " + Path() + " is new"};
  case Cause::OtherCompiler:
    return {"the baseline was built with " + List(Why.Base) +
                ", and this build with " + List(Why.Current),
            "Take a new snapshot."};

  case Cause::UnexplainedCode:
  case Cause::UnexplainedCodeOfUnknownLink:
    return {Path() + " changed, and holds code of unknown origin (" +
                Why.Object + ")",
            Why.Kind == Cause::UnexplainedCode
                ? "Give the linker each object by itself."
                : howToShowLinkInputs(Why.Subject) + "."};
  case Cause::File:
    if (Why.More)
      return {Path() + " and " + counted(Why.More, "more file") + " changed"};
    return {Path() + (Why.What == Edit::Changed ? " " : " was ") +
            nameOf(Why.What).str()};
  case Cause::BinaryChanged:
    return {Path() + " changed"};
  case Cause::BinaryRemoved:
    return {Path() + " is no longer built"};
  case Cause::CommandsChanged:
    return {"the commands or the libraries for " + Path() + " changed",
            "--strategy symbol can judge that."};
  case Cause::NodeChanged:
    if (Why.Node == NodeKind::Registry)
      return {"the data that is registered with " + Why.Subject + " changed"};
    return wordChangedNode(Why.Node, Name());
  case Cause::NodeAdded:
    return {Name() + " is new"};
  case Cause::NodeRecompiled:
    return {Name() + " is compiled with other options"};
  case Cause::NodeUnhashable:
    return {Name() + " holds code or includes a file that tia cannot hash",
            "If it never matters, list it under `ignore_symbols:`."};
  case Cause::NodeNowReached:
    return {"it now depends on " + Name()};
  case Cause::NodeNoLongerReached:
    return {"it no longer depends on " + Name()};
  case Cause::AssertionMoved:
    return {"an assertion in " + Name() +
            " moved, and the test can read its message"};
  case Cause::InlineOptions:
    return {"the inline functions that it reaches may be compiled with other "
            "options"};
  case Cause::LibraryAdded:
    return {"the program now links " + Path()};
  case Cause::LibraryRemoved:
    return {"the program no longer links " + Path()};
  case Cause::LibraryMoved:
    return {"the program links " + Path() + " in another order"};
  }
  llvm_unreachable("unknown cause");
}

static Wording wordUse(const Reason &Why, const Workspace &Paths) {
  auto Object = [&] { return Paths.display(Why.Object); };
  switch (Why.Usage) {
  case Use::Direct:
    return {};
  case Use::IsGiven:
    return {", and the test's command or environment names it"};
  case Use::MayBeOpened:
    return {", and any test that opens files may read it",
            "Declare its readers with TIA_DEPENDS_ON_FILE or `depends:`, list "
            "it under `ignore:`, or use `tia trace`."};
  case Use::MayBeStarted:
    if (Why.Subject.ends_with(".a"))
      return {", and a test that runs a tool such as a linker may have it read",
              "List it under `ignore:`, or name the tool with "
              "TIA_DEPENDS_ON_FILE beside the call."};
    return {", and any test that starts programs may use it",
            "Name the program with TIA_DEPENDS_ON_FILE beside the call, or "
            "under `depends:`."};
  case Use::MayBeReadByChild:
    return {", and any test that starts programs may have it read",
            "List it under `ignore:`, or name the program with "
            "TIA_DEPENDS_ON_FILE beside the call."};
  case Use::MayBeLoaded:
    return {", and any test that reaches dlopen may load it",
            "Name the module with TIA_DEPENDS_ON_FILE beside the call, or "
            "under `depends:`."};
  case Use::MayBeUsedByScript:
    return {", and a script may use anything",
            "List what it uses under `depends:`."};
  case Use::WasOpened:
    return {", and the test opened it or looked for it"};
  case Use::WasStarted:
    return {", and the test started or loaded it"};
  case Use::MayAffectBuild:
    return {", with an effect that the build graph does not show",
            "--strategy symbol can judge that."};
  case Use::WasListed:
    return {", and the test listed " + Object()};
  case Use::ReadByUnit:
    return {", and " + Object() + " reads it"};
  case Use::GoesInto:
    return {", and goes into " + Object()};
  case Use::GoesIntoWithoutNamesake:
    return {", and goes into " + Object(),
            "No test file is named after it, so the program runs whole."};
  case Use::MayAffectLink:
    return {", and tia cannot see how " + Object() + " is linked",
            "This build tool does not show its link commands, so there is no "
            "remedy."};
  case Use::HasNamesake:
    return {", and " + Object() + " is named after it"};
  }
  llvm_unreachable("unknown use");
}

static Wording wordRoute(const Reason &Why, const Workspace &Paths) {
  switch (Why.Through) {
  case Route::Direct:
    return {};
  case Route::StartUp:
    return {", and start-up reaches it",
            "Start-up is part of every test; `tia why TEST` shows the chain."};
  case Route::WholeProgram:
    return {", and tia cannot tell which code the test runs",
            "Compile the test with the plugin, and register it with one of the "
            "framework's macros."};
  case Route::Foreign:
    return {", and " + Paths.display(Why.Via) + " may call it",
            "If that is C or C++ of yours, compile it with the plugin."};
  case Route::RunTimeLookup:
    return {", and can be found at run time",
            "For dlsym, name the symbol with TIA_DEPENDS_ON beside the call."};
  case Route::Registry:
    return {", and the test may reach it through " + Why.Via};
  }
  llvm_unreachable("unknown route");
}

/// It stops at the first part that has a remedy.
static Wording wordReason(const Reason &Why, const Workspace &Paths) {
  Wording Words = wordCause(Why, Paths);
  for (auto *Next : {wordUse, wordRoute})
    if (Words.Remedy.empty()) {
      Wording More = Next(Why, Paths);
      Words = {Words.Clause + More.Clause, More.Remedy};
    }
  return Words;
}

std::string describe(const Reason &Why, const Workspace &Paths) {
  std::string Clause = wordReason(Why, Paths).Clause;
  switch (Why.Unless) {
  case Exemption::None:
    return Clause;
  case Exemption::CompositionRoot:
    return Clause + ", but behind the composition root " + Why.Via;
  case Exemption::UncalledVirtual:
    return Clause + ", but behind a virtual method that this test never calls";
  case Exemption::Trace:
    return Clause + ", but its trace shows that it does not get there";
  case Exemption::Passed:
    return Clause + ", but it has already passed on the same code and inputs";
  }
  llvm_unreachable("unknown exemption");
}

std::string describeWidening(const Reason &Why, const Workspace &Paths) {
  if (!Why.selects())
    return "";
  if (Why.Kind == Cause::Problem)
    return Why.Subject;
  Wording Words = wordReason(Why, Paths);
  if (Why.Kind == Cause::GlobalFile)
    return Words.Clause + ".";
  return Words.Remedy.empty() ? "" : Words.Clause + ". " + Words.Remedy;
}

} // namespace tia
