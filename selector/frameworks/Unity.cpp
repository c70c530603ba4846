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
    if (!Own->readCases(Subject))
      Own->Obstacle = "runs whole, since Unity cannot filter its cases. Pass "
                      "main's arguments to UnityParseOptions, and move the "
                      "cases with parameters to another program.";
    else if (notesOn(name(), RegistrationKind::RunnerCall, Subject).empty())
      Own->Obstacle = "runs whole, since its runner has no filter. Compile "
                      "with -DUNITY_USE_COMMAND_LINE_ARGS, and generate the "
                      "runner with --cmdline_args=1, or see "
                      "docs/frameworks.md for a main that is written by hand.";
    return Own;
  }

  std::optional<Command> unfiltered(const Command &Run) const override {
    auto IsOption = [](StringRef Word) { return Word.starts_with("-"); };
    if (!Obstacle.empty() ||
        llvm::any_of(ArrayRef(Run.Words).drop_front(), IsOption))
      return std::nullopt;
    return Run;
  }

  /// In older versions, a name also matches each longer one that holds it.
  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &) const override {
    Command Result = Run;
    Result.Words.insert(Result.Words.end(), {"-n", Names.front()});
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
};

} // namespace

const Framework &unity() {
  static const Unity Instance;
  return Instance;
}

} // namespace tia
