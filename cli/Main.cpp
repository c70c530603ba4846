// The command line. This is the only file that includes CLI11.
#include "cli/Commands.h"
#include "cli/DeadCode.h"
#include "selector/report/Formats.h"
#include <CLI/CLI.hpp>
#include <csignal>

using namespace tia;
using namespace tia::cli;

namespace {

using Handler = std::function<Expected<Exit>(const Arguments &)>;

int fail(const std::string &Message) {
  llvm::errs() << "tia: error: " + printable(Message) + "\n";
  return static_cast<int>(Exit::Failure);
}

class CommandLine {
public:
  CommandLine() {
    App.set_version_flag("--version", "tia " TIA_VERSION);
    App.require_subcommand(0, 1);
    App.footer(
        "Build with -fplugin=libtia.so, then:\n"
        "  tia run                        test what changed since the "
        "last run\n"
        "  TIA_REMOTE=URL tia run         and skip what has passed anywhere\n"
        "  tia run --base origin/main     test a branch, with no stored state\n"
        "  tia why Math.Multiplies        explain one decision");

    CLI::App &Affected = addSelecting(
        "affected", "Print the tests that the changes can affect", affected);
    Strings Formats;
    for (const SelectionFormat &Form : SelectionFormats)
      Formats.push_back(Form.Name.str());
    Formats.emplace_back("targets");
    Affected.remove_option(Affected.get_option("--format"));
    addFormat(Affected, Formats);
    Affected.footer(
        "Examples:\n"
        "  tia affected --base HEAD\n"
        "  tia affected --snapshot main.tia --format json -o plan.json\n"
        "  tia affected --base origin/main --format args | sh -e");

    CLI::App &Run =
        addRunning("run", "Run those tests, and move the baseline", run);
    Run.add_flag("--all", Args.All, "Run every test");
    Run.add_flag("--dry-run", Args.DryRun,
                 "Print the selection and run nothing");
    addText(Run, "--plan", Args.PlanFile, "FILE",
            "Run what `affected --format json` has selected")
        ->excludes("--snapshot", "--base");
    Run.add_flag("--build", Args.Build, "First build what the selection needs")
        ->excludes("--plan", "--dry-run");
    Run.add_flag("--split", Args.Splits,
                 "Spread a program's cases over the -j processes")
        ->needs("-j");
    addText(Run, "--shard", Args.Shard, "I/N",
            "Run only part I of N, counted from 1");
    addText(Run, "--html", Args.HtmlFile, "FILE",
            "Also write the run as one HTML page");
    Run.footer(
        "Examples:\n"
        "  tia run --base origin/main -j 8 --junit build/results.xml\n"
        "  tia run --plan plan.json --shard 2/4\n"
        "  tia run -- --gtest_repeat=10    arguments for the test framework");

    CLI::App &Save =
        add("snapshot", "Save the present build as a baseline", snapshot);
    Save.add_option("-o,--output", Args.OutputFile, "The file to write")
        ->required()
        ->type_name("FILE");
    addPrograms(Save);
    addStrategy(Save);

    CLI::App &Index = add(
        "index", "Record a build that cannot load the plugin, such as GCC's",
        cli::index);
    for (const char *Name : {"-L", "--label-exclude", "-R", "-E"})
      Index.remove_option(Index.get_option(Name));
    Index.get_option("-j")->description("How many units to parse at once");
    addFormat(Index, {"human", "json"});
    addText(Index, "-o,--output", Args.OutputFile, "FILE",
            "Write the summary to this file");

    addSelecting("changes", "List the changed symbols and files", changes);

    CLI::App &Why =
        addReporting("why", "Explain the decision about a test or a file", why);
    Why.add_option("subject", Args.Subject,
                   "A test, a pattern for tests, or a file")
        ->required();
    addPrograms(Why);

    CLI::App &Leaves =
        add("fingerprint", "Print all that a test's fingerprint is made of",
            fingerprint);
    Leaves.add_option("test", Args.Subject, "A test, or a pattern for tests")
        ->required();
    addFormat(Leaves, {"human", "json"});
    addText(Leaves, "-o,--output", Args.OutputFile, "FILE",
            "Write the result to this file");
    addPrograms(Leaves);

    addQuestion("tests", "List the tests that can reach some code", tests);
    addQuestion("callers", "List what calls or uses some code", callers);
    addQuestion("callees", "List what some code calls or uses", callees);

    addUntested();

    CLI::App &Status = addReporting(
        "status", "Check the index, the baseline and the set-up", status);
    Status.add_flag(
        "--hubs", Args.Hubs,
        "List the functions and files that select the most test time");
    addPrograms(Status);
    addTrace();
    addRunning(
        "audit",
        "Run every test, and report what the selection would have missed",
        audit);
    addDeadCode();
    addCache();
    addExec();

    App.add_subcommand("completion", "Print the completions for Bash");
  }

  int execute(Strings Words) {
    auto Dashes = llvm::find(Words, "--");
    if (Dashes != Words.end())
      Args.Project.Arguments.assign(Dashes + 1, Words.end());
    Words.erase(Dashes, Words.end());
    // CTest's spelling, which CLI11 would read as `-L E`.
    std::replace(Words.begin(), Words.end(), std::string("-LE"),
                 std::string("--label-exclude"));
    std::reverse(Words.begin(), Words.end());
    try {
      App.parse(Words);
    } catch (const CLI::Success &Request) {
      return App.exit(Request);
    } catch (const CLI::ParseError &Wrong) {
      return fail(std::string(Wrong.what()) + ". See `tia --help`.");
    }
    if (App.got_subcommand("completion")) {
      llvm::outs() << completions();
      return static_cast<int>(Exit::Success);
    }
    if (!Chosen) {
      llvm::errs() << App.help();
      return static_cast<int>(Exit::Failure);
    }
    Expected<Exit> Status = Chosen(Args);
    return Status ? static_cast<int>(*Status)
                  : fail(toString(Status.takeError()));
  }

private:
  std::string completions() {
    std::string Cases, Commands;
    for (const CLI::App *Command : App.get_subcommands({})) {
      Commands += " " + Command->get_name();
      Cases += "  " + Command->get_name() + ") words='";
      for (const CLI::Option *Option : Command->get_options())
        for (const std::string &Name : Option->get_lnames())
          Cases += " --" + Name;
      Cases += "' ;;\n";
    }
    return "_tia() {\n  local words\n  case ${COMP_WORDS[1]} in\n" + Cases +
           "  esac\n  ((COMP_CWORD == 1)) && words='" + Commands +
           "'\n  [[ $2 == -* || $COMP_CWORD == 1 ]] &&\n    "
           "COMPREPLY=($(compgen -W \"$words\" -- \"$2\"))\n}\ncomplete -o "
           "default -F _tia tia\n";
  }

  /// An empty value is an unset variable in somebody's script.
  static CLI::Option *addText(CLI::App &Command, const char *Name,
                              std::string &Value, const char *Type,
                              const char *Purpose) {
    return Command.add_option(Name, Value, Purpose)
        ->check([](const std::string &Text) {
          return Text.empty() ? "its value is empty" : "";
        })
        ->type_name(Type);
  }

  void addFormat(CLI::App &Command, const Strings &Names) {
    Command
        .add_option_function<std::string>(
            "--format",
            [this](const std::string &Word) {
              Args.FormatName = Word;
              Args.Form = Word == "json" ? Format::Json : Format::Human;
            },
            "The form of the result")
        ->check(CLI::IsMember(Names));
  }

  void addFolders(CLI::App &Command) {
    ProjectOptions &P = Args.Project;
    Command
        .add_option("-p", P.BuildDirectory,
                    "The build directory, if it is not obvious")
        ->type_name("DIR");
    Command
        .add_option("--root", P.Root,
                    "The source folder, if the build does not say")
        ->type_name("DIR");
  }

  CLI::App &add(const char *Name, const char *Purpose,
                const Handler &Function) {
    CLI::App &Command = *App.add_subcommand(Name, Purpose);
    Command.footer("");
    Command.callback([this, Function] { Chosen = Function; });
    ProjectOptions &P = Args.Project;
    addFolders(Command);
    Command.add_option("-j,--jobs", P.Jobs, "How many programs to run at once")
        ->check(CLI::Range(1, 4096).description(""))
        ->type_name("N");
    Command
        .add_option("-C,--build-config", P.Filter.Config,
                    "The configuration, as for CTest")
        ->type_name("NAME");
    Command
        .add_option("-L,--label-regex", P.Filter.Labels,
                    "Only CTest's tests with this label")
        ->allow_extra_args(false)
        ->type_name("REGEX");
    Command
        .add_option("--label-exclude", P.Filter.ExcludedLabels,
                    "Or -LE: none with this label")
        ->allow_extra_args(false)
        ->type_name("REGEX");
    addText(Command, "-R,--tests-regex", P.Filter.Names, "REGEX",
            "Only the runner's tests with such a name");
    addText(Command, "-E,--exclude-regex", P.Filter.ExcludedNames, "REGEX",
            "None with such a name");
    addText(Command, "--preset", P.Filter.Preset, "NAME",
            "A test preset of CTest");
    return Command;
  }

  void addStrategy(CLI::App &Command) {
    Command
        .add_option_function<std::string>(
            "--strategy",
            [this](const std::string &Word) {
              Args.Project.Way = static_cast<Strategy>(
                  llvm::find(StrategyNames, Word) - StrategyNames);
            },
            "How to get from a change to tests; by default, symbol")
        ->check(CLI::IsMember(
            Strings(std::begin(StrategyNames), std::end(StrategyNames))));
  }

  void addPrograms(CLI::App &Command) {
    Command
        .add_option("programs", Args.Project.Programs,
                    "Test programs; by default, CTest's")
        ->type_name("PATH");
  }

  CLI::App &addReporting(const char *Name, const char *Purpose,
                         const Handler &Function) {
    CLI::App &Command = add(Name, Purpose, Function);
    addText(Command, "--snapshot", Args.Against.SnapshotFile, "FILE",
            "Compare with this, not with the last run");
    addText(Command, "--base", Args.Against.Revision, "REV",
            "Compare with the merge base of this git or jj revision")
        ->excludes("--snapshot");
    addStrategy(Command);
    CLI::Option *Map = addMap(Command);
    Command
        .add_flag_callback(
            "--no-trace", [this] { Args.Project.UsesTraces = false; },
            "Select by the static graph alone")
        ->excludes(Map);
    Command.add_flag_callback(
        "--no-cache", [this] { Args.Project.UsesPasses = false; },
        "Let no earlier pass stand in for a run");
    addFormat(Command, {"human", "json"});
    Command
        .add_option("-o,--output", Args.OutputFile,
                    "Write the result to this file")
        ->type_name("FILE");
    return Command;
  }

  CLI::App &addSelecting(const char *Name, const char *Purpose,
                         const Handler &Function) {
    CLI::App &Command = addReporting(Name, Purpose, Function);
    Command.add_flag("--exit-code", Args.ExitCodeOnRunAll,
                     "Exit with 2 after falling back to all tests");
    addPrograms(Command);
    return Command;
  }

  CLI::App &addRunning(const char *Name, const char *Purpose,
                       const Handler &Function) {
    CLI::App &Command = addSelecting(Name, Purpose, Function);
    Command.add_flag("--no-save", Args.NoSave,
                     "Store no pass, and leave the baseline where it is");
    addText(Command, "--junit", Args.JUnitFile, "FILE",
            "Also write the results as JUnit XML");
    Command
        .add_option("--timeout", Args.TimeoutSeconds,
                    "The time limit of a test, as for CTest")
        ->check(CLI::Range(0.001, 1e7).description(""))
        ->type_name("SECONDS");
    Command
        .add_option("--retries", Args.Retries,
                    "Run what fails again, up to N times")
        ->check(CLI::Range(0, 1000).description(""))
        ->type_name("N");
    return Command;
  }

  CLI::Option *addMap(CLI::App &Command) {
    return addText(Command, "--map", Args.Project.TraceMapPath, "FILE",
                   "The trace map; by default, .tia-trace.json in the root");
  }

  void addQuestion(const char *Name, const char *Purpose,
                   const Handler &Function) {
    CLI::App &Command = add(Name, Purpose, Function);
    Command
        .add_option("subject", Args.Subject,
                    "A function or a variable, a FILE, or a FILE:LINE")
        ->required();
    addFormat(Command, {"human", "json", "dot"});
    addText(Command, "-o,--output", Args.OutputFile, "FILE",
            "Write the result to this file");
    addPrograms(Command);
  }

  void addUntested() {
    CLI::App &Command = addReporting(
        "untested", "List the changed functions that no test reaches",
        untested);
    for (const char *Name : {"--strategy", "--no-cache", "--format"})
      Command.remove_option(Command.get_option(Name));
    addFormat(Command, {"human", "json", "markdown", "sarif", "gitlab"});
    Command.add_flag("--all", Args.All, "Cover every function of the project")
        ->excludes("--snapshot", "--base");
    Command.add_flag("--exit-code", Args.FailsOnUntested,
                     "Exit with 1 if there is such a function");
    addPathFilter(Command);
    addPrograms(Command);
    Command.footer("Examples:\n"
                   "  tia untested --base origin/main --exit-code\n"
                   "  tia untested --all --exclude 'examples/**'");
  }

  static void addList(CLI::App &Command, const char *Name, Strings &Values,
                      const char *Type, const char *Purpose) {
    Command.add_option(Name, Values, Purpose)
        ->allow_extra_args(false)
        ->type_name(Type);
  }

  void addPathFilter(CLI::App &Command) {
    addList(Command, "--only", Args.Only, "GLOB", "Report only in these files");
    addList(Command, "--exclude", Args.Exclude, "GLOB",
            "Report nothing in these files");
  }

  void addTrace() {
    CLI::App &Command =
        add("trace", "Learn what each test really runs and opens", trace);
    Command.add_flag("--all", Args.All,
                     "Also trace the tests whose entries are fresh");
    addMap(Command);
    addFormat(Command, {"human", "json"});
    addText(Command, "-o,--output", Args.OutputFile, "FILE",
            "Write the summary to this file");
    addPrograms(Command);
    Command.footer("Build with -fplugin-arg-tia-trace first, and commit the "
                   "map afterwards.");
  }

  /// Only for the help and the completions. The launcher reads the options.
  void addExec() {
    CLI::App &Command = *App.add_subcommand(
        "exec", "Stand in front of a test, and run what has no stored pass");
    Command.add_option("-p", "The build directory, if it is not obvious")
        ->type_name("DIR");
    Command.add_flag("--no-cache")
        ->description("Let no earlier pass stand in for a run");
    Command.add_option("command", "The test, with its arguments")->required();
    Command.footer("Examples:\n"
                   "  cmake -B build '-DCMAKE_TEST_LAUNCHER=tia;exec'\n"
                   "  meson test --wrapper 'tia exec'\n"
                   "  make check LOG_COMPILER='tia exec'");
  }

  void addCache() {
    CLI::App &Cache =
        *App.add_subcommand("cache", "Show or clear the stored results");
    Cache.require_subcommand(1)->footer("");
    auto Add = [&](const char *Name, const char *Purpose,
                   const Handler &Function) -> CLI::App & {
      CLI::App &Command = *Cache.add_subcommand(Name, Purpose);
      Command.callback([this, Function] { Chosen = Function; });
      addFolders(Command);
      return Command;
    };
    addFormat(
        Add("stats", "Show their size, and what they have saved", cacheStats),
        {"human", "json"});
    Add("clear", "Forget them all", cacheClear);
  }

  void addDeadCode() {
    CLI::App &Command =
        add("dead-code", "Report the code that no program reaches",
            [this](const Arguments &All) { return deadCode(All, Dead); });
    Command.get_option("-j")->description("How many units to parse at once");
    for (const char *Name :
         {"-p", "-L", "--label-exclude", "-R", "-E", "--preset"})
      Command.remove_option(Command.get_option(Name));
    addList(Command, "-p", Dead.BuildDirectories, "DIR",
            "A build directory; repeat it to merge several");
    addPathFilter(Command);
    addFormat(Command, {"human", "json", "sarif", "gitlab", "markdown", "html",
                        "patch"});
    addText(Command, "-o,--output", Args.OutputFile, "FILE",
            "Write the report to this file");
    addText(Command, "--known", Dead.KnownFile, "FILE",
            "The findings that are accepted");
    Command
        .add_flag("--write-known", Dead.WriteKnown, "Accept today's findings")
        ->needs("--known");
    Command
        .add_flag("--fail-on-new", Dead.FailOnNew,
                  "Exit with 1 if a finding is not known")
        ->excludes("--write-known");
    addText(Command, "--why-live", Dead.WhyLive, "SYMBOL",
            "Print the chain from a root to this symbol")
        ->excludes("--write-known", "--fail-on-new");
    Command
        .add_option("programs", Args.Project.Programs,
                    "Programs and libraries; by default, all of the build")
        ->type_name("PATH");
    Command.footer("Examples:\n"
                   "  tia dead-code --format html -o dead-code.html\n"
                   "  tia dead-code --format patch | git apply\n"
                   "  tia dead-code --known dead-code.txt --fail-on-new\n"
                   "  tia dead-code --why-live Parser::reset");
  }

  CLI::App App{"Test impact analysis for C and C++", "tia"};
  Arguments Args;
  DeadCodeArguments Dead;
  Handler Chosen = nullptr;
};

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): only a wrong option table throws.
int main(int Count, char **Words) {
  StringRef Command = Count > 1 ? Words[1] : "";
  if (Command == "exec" && Count > 2 &&
      !llvm::is_contained({"-h", "--help"}, StringRef(Words[2])))
    return fail(toString(becomeLauncher(Strings(Words + 2, Words + Count))));
  // A limit on file size must be an error like a full disk, not a crash.
  std::signal(SIGXFSZ, [](int) {});
  // If the parent ignores this signal, no child's exit status is kept.
  std::signal(SIGCHLD, SIG_DFL);

  if (Command == "exec-helper") {
    Error Failed = execHelper();
    return Failed ? fail(toString(std::move(Failed))) : 0;
  }
  int Status = CommandLine().execute(Strings(Words + 1, Words + Count));
  llvm::errs().clear_error();
  // A shell leaves a loop only if its command died of the signal.
  if (int Signal = interruption())
    std::raise(Signal);
  return Status;
}
