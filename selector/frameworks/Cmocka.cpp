// cmocka filters by one pattern, so each selected case gets a process.
#include "selector/frameworks/RecordedCases.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {
namespace {

class Cmocka : public RecordedCases {
public:
  Cmocka() : RecordedCases(RegistrationKind::CmockaCase) {}

  StringRef name() const override { return "cmocka"; }

  std::shared_ptr<const Framework>
  adaptedTo(const Program &Subject) const override {
    auto Own = std::make_shared<Cmocka>();
    if (!Own->readCases(Subject))
      Own->Obstacle = "runs whole, since tia cannot follow its cases. Pass "
                      "cmocka constant arrays of the same file, and leave its "
                      "filter and its output as they are.";
    else if (!isVersion2(Subject) &&
             notesOn(name(), RegistrationKind::RunnerCall, Subject).empty())
      Own->Obstacle =
          "runs whole, since cmocka 1 has no filter that tia can set. Use "
          "cmocka 2, or start main with "
          "`cmocka_set_test_filter(getenv(\"CMOCKA_TEST_FILTER\"));`.";
    return Own;
  }

  ArrayRef<StringRef> harmfulVariables() const override {
    static constexpr StringRef Names[] = {FilterVariable};
    return Names;
  }

  std::optional<Command> unfiltered(const Command &Run) const override {
    StringRef Format = variableOf(Run, "CMOCKA_MESSAGE_OUTPUT");
    if (!Obstacle.empty() || !variableOf(Run, FilterVariable).empty() ||
        !(Format.empty() || Format.equals_insensitive("stdout")))
      return std::nullopt;
    return Run;
  }

  std::vector<Strings> perProcess(const Strings &Names,
                                  const Strings &) const override {
    return oneByOne(Names);
  }

  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &) const override {
    Command Result = Run;
    Result.Environment[FilterVariable] = Names.front();
    return Result;
  }

  std::optional<ReportingCommand>
  withReport(const Entry &, const Command &Run,
             const std::string &) const override {
    return ReportingCommand{.Words = Run.Words, .ReadsOutput = true};
  }

  CaseReport readReport(const std::string &Prefix) const override {
    std::string Output = readText(Prefix + ".out");
    CaseReport Report{.HasOwnMain = true};
    int Failures = 0;
    auto Finish = [&](Verdict Outcome) {
      Report.add(std::exchange(Report.Running, ""), {Outcome});
      Failures += Outcome == Verdict::Failed;
    };
    for (StringRef Line : llvm::split(Output, '\n')) {
      StringRef Next = Line.split(Begins).second;
      bool IsLast =
          Line.contains("[==========] ") && Line.ends_with(" test(s) run.");
      // Some failures are only told on standard error.
      if (!Report.Running.empty()) {
        if (Line.ends_with("[       OK ] " + Report.Running))
          Finish(Verdict::Passed);
        else if (Line.ends_with("[  SKIPPED ] " + Report.Running))
          Finish(Verdict::Skipped);
        else if (IsLast || !Next.empty())
          Finish(Verdict::Failed);
      }
      if (!Next.empty())
        Report.Running = Next;
      if (Line.contains("[==========] "))
        Report.IsComplete = IsLast;
    }
    Report.FailureStatuses = {1, 255, Failures % 256};
    return Report;
  }

  StringRef caseRunningAfter(StringRef Line, StringRef Running) const override {
    if (Line.contains(Begins))
      return Line.split(Begins).second;
    return Line.contains("[==========] ") ? "" : Running;
  }

private:
  static constexpr const char *FilterVariable = "CMOCKA_TEST_FILTER";
  static constexpr StringRef Begins = "[ RUN      ] ";

  /// Only that reads the variable by itself.
  static bool isVersion2(const Program &Subject) {
    for (const auto &B : Subject.Binaries)
      for (const ForeignObject &Object : B->Foreign)
        if (llvm::is_contained(Object.Defines, "cmocka_set_callbacks"))
          return true;
    return false;
  }
};

} // namespace

const Framework &cmocka() {
  static const Cmocka Instance;
  return Instance;
}

} // namespace tia
