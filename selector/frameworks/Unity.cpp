// Unity has two filters: the command line of a generated runner, and the
// variable that the RUN_TEST of <tia/unity.h> reads.
#include "selector/frameworks/RecordedCases.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace tia {
namespace {

class Unity : public RecordedCases {
public:
  Unity() : RecordedCases(RegistrationKind::UnityCase) {}

  StringRef name() const override { return "Unity"; }

  std::shared_ptr<const Framework>
  adaptedTo(const Program &Subject) const override {
    auto Own = std::make_shared<Unity>();
    std::vector<const Registration *> Filters =
        notesOn(name(), RegistrationKind::RunnerCall, Subject);
    Own->HasCommandLine = llvm::any_of(
        Filters, [](const Registration *R) { return R->Name != "variable"; });
    if (!Own->readCases(Subject))
      Own->Obstacle = "runs whole, since tia cannot follow its cases. Give "
                      "RUN_TEST the plain name of a function, pass main's own "
                      "arguments to any UnityParseOptions, and move the cases "
                      "with parameters to another program.";
    else if (Filters.empty())
      Own->Obstacle = "runs whole, since its runner has no filter. If its main "
                      "is written by hand, compile it with `-include "
                      "tia/unity.h`. Else generate it with --cmdline_args=1, "
                      "and compile with -DUNITY_USE_COMMAND_LINE_ARGS.";
    return Own;
  }

  ArrayRef<StringRef> harmfulVariables() const override {
    static constexpr StringRef Names[] = {FilterVariable};
    return Names;
  }

  std::optional<Command> unfiltered(const Command &Run) const override {
    auto IsOption = [](StringRef Word) { return Word.starts_with("-"); };
    if (!Obstacle.empty() || !variableOf(Run, FilterVariable).empty() ||
        llvm::any_of(ArrayRef(Run.Words).drop_front(), IsOption))
      return std::nullopt;
    return Run;
  }

  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &) const override {
    Command Result = Run;
    // In older versions, a name also matches each longer one that holds it.
    if (HasCommandLine)
      Result.Words.insert(Result.Words.end(), {"-n", Names.front()});
    else
      Result.Environment[FilterVariable] = Names.front();
    return Result;
  }

  /// A crash loses the buffered output, and with it the name of its case.
  std::vector<Strings> perProcess(const Strings &Names,
                                  const Strings &) const override {
    return oneByOne(Names);
  }

  std::optional<ReportingCommand>
  withReport(const Entry &, const Command &Run,
             const std::string &) const override {
    return ReportingCommand{.Words = Run.Words, .ReadsOutput = true};
  }

  CaseReport readReport(const std::string &Prefix) const override {
    // The verdict may be coloured.
    static const llvm::Regex Result(
        ":[0-9]+:([A-Za-z0-9_]+): ?(\033\\[[0-9]*m)?(PASS|FAIL|IGNORE)"),
        Summary("[0-9]+ Tests [0-9]+ Failures [0-9]+ Ignored");
    std::string Output = readText(Prefix + ".out");
    CaseReport Report{.HasOwnMain = true};
    int Failures = 0;
    for (StringRef Line : llvm::split(Output, '\n'))
      if (llvm::SmallVector<StringRef> Parts; Result.match(Line, &Parts)) {
        Report.IsComplete = false;
        Failures += Parts[3] == "FAIL";
        Report.add(Parts[1].str(),
                   Parts[3] == "FAIL"
                       ? ReportedCase{Verdict::Failed, 0, Line.str() + "\n"}
                   : Parts[3] == "PASS" ? ReportedCase{Verdict::Passed}
                                        : ReportedCase{Verdict::Skipped});
      } else if (Summary.match(Line)) {
        Report.IsComplete = true;
      }
    Report.FailureStatuses = {1, Failures % 256};
    return Report;
  }

private:
  static constexpr const char *FilterVariable = "TIA_UNITY_CASE";
  /// Else it has the variable. With both filters at once, a case that only
  /// another one runs would never run.
  bool HasCommandLine = false;
};

} // namespace

const Framework &unity() {
  static const Unity Instance;
  return Instance;
}

} // namespace tia
