// Turns Automake's TESTS into entries. Its harness starts each one as
//
//   $(AM_TESTS_ENVIRONMENT) $(TESTS_ENVIRONMENT) $(LOG_DRIVER) OPTIONS --
//     $(LOG_COMPILE) ./test
//
// Under one of Automake's own drivers, the entry's command is the second line.
// Any other driver may do what it likes with that, so there the command is the
// whole call, and counts as a script.
#include "indexer/platform/ShellText.h"
#include "indexer/systems/Automake.h"
#include "indexer/systems/ExecCommand.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace tia {

namespace {

/// Cuts `. ./env.sh; A=1 valgrind -q` in front of "valgrind".
std::pair<StringRef, StringRef> splitSetUp(StringRef Text) {
  std::vector<ShellCommand> Commands = shellCommands(Text);
  for (StringRef Word : Commands.back().Words)
    if (!isAssignment(Word) && Word != "env")
      return {Text.take_front(Word.data() - Text.data()),
              Text.substr(Word.data() - Text.data())};
  return {Text, ""};
}

class HarnessReader {
public:
  HarnessReader(const AutomakeFolder &Folder, const Workspace &Paths)
      : Folder(Folder), Paths(Paths),
        IsSerial(Folder["TEST_SUITE_LOG"].empty()),
        Environment((Folder[IsSerial ? "" : "AM_TESTS_ENVIRONMENT"] + " " +
                     Folder["TESTS_ENVIRONMENT"])
                        .str()) {
    std::tie(SetUp, Wrapper) = splitSetUp(Environment);
  }

  Error addTo(std::vector<Entry> &All) {
    Strings Names = splitWords(Folder["TESTS"]),
            Logs = IsSerial ? Names : splitWords(Folder["TEST_LOGS"]);
    if (Names.size() != Logs.size())
      return failure("TESTS and TEST_LOGS do not match in " + Folder.Directory +
                     "/Makefile. Name the test programs.");
    for (auto [Name, Log] : llvm::zip(Names, Logs))
      if (ByLog.try_emplace(Log, nameOf(Name)).second)
        addTest(Name, Log);
    auto Calls = Recipes.empty() ? std::vector<RecipeCall>()
                                 : evaluateRecipes(Folder, Recipes);
    if (!Calls)
      return Calls.takeError();
    for (auto &[Test, Recipe, Tail] : Tests) {
      complete(Test, (*Calls)[Recipe], Tail);
      All.push_back(std::move(Test));
    }
    for (const std::string &Target : otherChecks()) {
      Command Run = makeCommand(Folder.Directory);
      Run.Words = {findProgram(Run.Words[0], ""), Target};
      Run.Environment.insert(Folder.Inherited.begin(), Folder.Inherited.end());
      All.push_back(
          {nameOf(Target), Run, {{"WORKING_DIRECTORY", {Run.Directory}}}});
    }
    return Error::success();
  }

private:
  struct Draft {
    Entry Test;
    /// A position in Recipes, and the word that follows that recipe.
    size_t Recipe = 0;
    std::string Tail;
  };

  std::string nameOf(StringRef Test) const {
    return joinPath(pathBelow(Paths.BuildDirectory, Folder.Directory)
                        .value_or(Folder.Directory),
                    withoutSourceFolder(Test));
  }

  StringRef withoutSourceFolder(StringRef Test) const {
    Test.consume_front((Folder["srcdir"] + "/").str());
    return Test;
  }

  /// What `make check` runs besides TESTS.
  Strings otherChecks() const {
    if (!Folder.IsGenerated)
      return {"check"};
    auto RuleOf = [&](const char *Target) {
      auto Found = Folder.Rules.find(Target);
      return Found == Folder.Rules.end() ? MakeRule() : Found->second;
    };
    MakeRule Check = RuleOf("check");
    if (!Check.Recipe.empty() && !StringRef(Check.Recipe).contains(") check-"))
      return {"check"};
    Strings Known = splitWords(Folder["BUILT_SOURCES"]), Targets;
    Known.insert(Known.end(), {"check-am", "check-recursive", "all", "all-am"});
    llvm::append_range(Check.Prerequisites, RuleOf("check-am").Prerequisites);
    for (const char *Hook : {"check-local", "check-DEJAGNU"})
      if (StringRef(RuleOf("check-am").Recipe).contains(Hook))
        Check.Prerequisites.emplace_back(Hook);
    for (const std::string &Target : Check.Prerequisites)
      if (!llvm::is_contained(Known, Target))
        Targets.push_back(Known.emplace_back(Target));
    return Targets;
  }

  /// "SH_LOG" for `a.sh`, if that is among the TEST_EXTENSIONS.
  std::string prefixOf(StringRef Name) const {
    for (const std::string &Ending : splitWords(Folder["TEST_EXTENSIONS"]))
      if (Name.ends_with(Ending))
        return StringRef(Ending).substr(1).upper() + "_LOG";
    return "LOG";
  }

  void addTest(StringRef Listed, const std::string &Log) {
    std::string Name = (IsSerial ? Listed : withoutSourceFolder(Listed)).str();
    std::string File = "./" + Name;
    if (Name.starts_with('/') ||
        (!isRegularFile(joinPath(Folder.Directory, Name)) &&
         isRegularFile(joinPath(Folder.Directory,
                                (Folder["srcdir"] + "/" + Name).str()))))
      File =
          Name.starts_with('/') ? Name : (Folder["srcdir"] + "/" + Name).str();
    Strings Failing = splitWords(Folder["XFAIL_TESTS"]);
    bool ShouldFail =
        llvm::is_contained(Failing, Name) || llvm::is_contained(Failing, File);

    Entry Test{.Name = nameOf(Name),
               .Runner = RunnerKind::Automake,
               .Id = Log,
               .HasSkipStatus = true};
    std::string Prefix = prefixOf(Name), Compile = Prefix + "_COMPILE";
    std::string Driver = Folder[Prefix + "_DRIVER"].str(),
                Flags = (Folder["AM_" + Prefix + "_DRIVER_FLAGS"] + " " +
                         Folder[Prefix + "_DRIVER_FLAGS"])
                            .str();
    bool IsPlain = IsSerial || Driver.ends_with("/test-driver"),
         IsTap = Driver.ends_with("/tap-driver.sh");
    std::string Call = Folder[Compile].str();
    Strings &Slot = Test.Properties[HarnessSlot.str()];
    Slot = {Compile, "", Folder["raw-" + Compile].str()};
    if (IsSerial || !Wrapper.empty() || !(IsPlain || IsTap)) {
      Slot = {"TESTS_ENVIRONMENT", escapedForMake(SetUp),
              escapedForMake(Wrapper)};
      StringRef Base = StringRef(Log).drop_back(strlen(".log"));
      Call = IsSerial
                 ? Wrapper.str()
                 : (Wrapper + " " + Driver + " --test-name " + Name +
                    " --log-file " + Log + " --trs-file " + Base +
                    ".trs --color-tests no --enable-hard-errors " +
                    (Folder["DISABLE_HARD_ERRORS"].empty() ? "yes" : "no") +
                    " --expect-failure " + (ShouldFail ? "yes " : "no ") +
                    Flags + " -- " + Call)
                       .str();
      IsPlain = IsSerial;
    }
    if (ShouldFail || !IsPlain)
      Test.JudgedBy = Criterion::WholeRun;
    Test.Properties["HARNESS"] = {Driver, Flags, SetUp.str(),
                                  Folder["DISABLE_HARD_ERRORS"].str(),
                                  ShouldFail ? "XFAIL" : ""};

    // Tests share one evaluation, unless its text asks which test it is for.
    static const llvm::Regex PerTest(
        "\\$\\{?(f|p|b|tst|log|dir)([^[:alnum:]_]|$)");
    std::string Before =
        "srcdir=" + inSingleQuotes(Folder["srcdir"]) + "; export srcdir; ";
    if (PerTest.match(SetUp.str() + " " + Call))
      Before += "f=" + Name + "; p=$f; tst=" + File +
                "; dir=${tst%$f}; log=" + Log + "; b=${log%.log}; ";
    std::pair Recipe(Before + SetUp.str(), Call);
    size_t Position = llvm::find(Recipes, Recipe) - Recipes.begin();
    if (Position == Recipes.size())
      Recipes.push_back(Recipe);
    Tests.push_back({std::move(Test), Position, File});
  }

  void complete(Entry &Test, const RecipeCall &Call, const std::string &Tail) {
    Test.Run = {Call.Words, Folder.Directory, Call.Environment};
    Strings &Words = Test.Run.Words;
    Words.push_back(Tail);
    Words.erase(Words.begin(), Words.begin() + parseExecCommand(Words).Length);
    auto &Properties = Test.Properties;
    Properties[HarnessProgram.str()] = {Words[0]};
    Words[0] = findProgram(Words[0], Folder.Directory);
    Properties["WORKING_DIRECTORY"] = {Folder.Directory};
    Properties[HarnessRedirection.str()] = {
        Folder["AM_TESTS_FD_REDIRECT"].str()};
    for (const auto &[Name, Value] : Folder.Inherited)
      Properties[HarnessExports.str()].push_back(Name + "=" +
                                                 Value.value_or(""));
    for (const auto &[Name, Value] : Call.Environment) {
      // As in PATH=build:$PATH, the rest belongs to the machine.
      StringRef Text = Value ? StringRef(*Value) : "",
                Own = std::getenv(Name.c_str());
      if (Own.contains('/'))
        Text.consume_back(Own);
      Properties["ENVIRONMENT"].push_back(Name + "=" + Text.str());
    }
    addUnwatchedFiles(Test);
    if (auto Rule = Folder.Rules.find(Test.Id);
        !IsSerial && Rule != Folder.Rules.end()) {
      llvm::append_range(Properties["HARNESS"], Rule->second.Variables);
      for (const std::string &Log : Rule->second.Prerequisites)
        if (auto Other = ByLog.find(Log); Other != ByLog.end())
          Test.Prerequisites.push_back(Other->second);
    }
  }

  /// The harness reads these before the test starts, as in `. ./env.sh` or
  /// `<input`.
  void addUnwatchedFiles(Entry &Test) const {
    std::string Text = (SetUp + ";" + Folder["AM_TESTS_FD_REDIRECT"]).str();
    for (const ShellCommand &Own : shellCommands(Text))
      for (StringRef Word : Own.Words)
        if (std::string File = joinPath(
                Folder.Directory, literalWord(Word.ltrim('<')).value_or(""));
            isRegularFile(File) &&
            !Paths.portable(realPath(File)).starts_with('/')) {
          Test.Properties["REQUIRED_FILES"].push_back(File);
          Test.Properties["HARNESS"].push_back(
              llvm::utohexstr(hashOf(Paths.portableText(readText(File)))));
        }
  }

  const AutomakeFolder &Folder;
  const Workspace &Paths;
  const bool IsSerial;
  const std::string Environment;
  /// The two parts of Environment.
  StringRef SetUp, Wrapper;
  std::vector<Draft> Tests;
  std::vector<std::pair<std::string, std::string>> Recipes;
  /// The names of the entries.
  std::map<std::string, std::string> ByLog;
};

} // namespace

Expected<std::vector<Entry>> readAutomakeEntries(const Workspace &Paths,
                                                 const EntryFilter &Filter) {
  if (!Filter.Labels.empty() || !Filter.ExcludedLabels.empty())
    return failure("Automake's tests have no labels. Use -R and -E.");
  auto Folders = readAutomakeFolders(Paths.BuildDirectory, MakeDetail::Tests);
  if (!Folders)
    return Folders.takeError();
  std::vector<Entry> All;
  for (const AutomakeFolder &Folder : *Folders)
    if (Error Failed = HarnessReader(Folder, Paths).addTo(All))
      return Failed;
  std::vector<Entry> Chosen = All;
  if (Error Failed = filterByName(Chosen, Filter))
    return Failed;
  // Make runs these whether it is asked to or not.
  for (size_t Next = 0; Next < Chosen.size(); ++Next)
    for (const std::string &Name : Strings(Chosen[Next].Prerequisites)) {
      auto HasName = [&](const Entry &Test) { return Test.Name == Name; };
      if (llvm::none_of(Chosen, HasName))
        Chosen.push_back(*llvm::find_if(All, HasName));
    }
  return Chosen;
}

bool isNeededByAutomakeTest(StringRef Directory, StringRef Test) {
  auto Folders = llvm::expectedToOptional(
      readAutomakeFolders(Directory, MakeDetail::TestsOfOneFolder));
  if (!Folders)
    return true;
  const AutomakeFolder &Folder = Folders->front();
  Strings Names = splitWords(Folder["TESTS"]),
          Logs = splitWords(Folder["TEST_LOGS"]);
  for (auto [Name, Log] : llvm::zip(Names, Logs))
    if (llvm::sys::path::filename(Name) == llvm::sys::path::filename(Test))
      for (const std::string &Other : Logs)
        if (auto Rule = Folder.Rules.find(Other);
            Rule != Folder.Rules.end() &&
            llvm::is_contained(Rule->second.Prerequisites, Log))
          return true;
  return false;
}

} // namespace tia
