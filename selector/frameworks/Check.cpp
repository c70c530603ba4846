// Check filters by one suite and one TCase, which it takes from variables. It
// starts its log afresh for each SRunner, so the log goes to standard output.
#include "selector/frameworks/RecordedCases.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace tia {
namespace {

std::string withoutXmlEscapes(StringRef Text) {
  constexpr std::pair<StringRef, char> Escapes[] = {{"&quot;", '"'},
                                                    {"&apos;", '\''},
                                                    {"&lt;", '<'},
                                                    {"&gt;", '>'},
                                                    {"&amp;", '&'}};
  std::string Plain;
  while (!Text.empty()) {
    const auto *Found = llvm::find_if(
        Escapes, [&](const auto &E) { return Text.starts_with(E.first); });
    bool IsEscape = Found != std::end(Escapes);
    Plain += IsEscape ? Found->second : Text.front();
    Text = Text.substr(IsEscape ? Found->first.size() : 1);
  }
  return Plain;
}

class CheckFramework : public RecordedCases {
public:
  CheckFramework() : RecordedCases(RegistrationKind::CheckCase) {}

  StringRef name() const override { return "Check"; }

  std::shared_ptr<const Framework>
  adaptedTo(const Program &Subject) const override {
    auto Own = std::make_shared<CheckFramework>();
    if (!Own->readCases(Subject))
      Own->Obstacle = "runs whole, since tia cannot tell which tests each "
                      "TCase has. Give tcase_create a literal name, and add "
                      "the tests and fixtures in the same function.";
    for (const Registration *Call :
         notesOn(name(), RegistrationKind::RunnerCall, Subject))
      (Call->Name == "srunner_set_log" ? Own->SetsLog : Own->SetsXml) = true;
    if (Own->SetsLog && Own->SetsXml)
      Own->Obstacle = "runs whole, since tia needs one of Check's two logs. "
                      "Drop the call of srunner_set_log or srunner_set_xml.";
    for (const auto &B : Subject.Binaries)
      for (const auto &Unit : B->Units)
        for (const Registration &R : Unit->Registrations)
          if (std::string Name = Own->nameOf(R.Suite, R.Name); knows(R.Kind))
            Own->Filters[Name] = {Name == R.Name ? "" : R.Suite, R.Name};
    return Own;
  }

  ArrayRef<StringRef> harmfulVariables() const override {
    static constexpr StringRef Names[] = {SuiteVariable, CaseVariable};
    return Names;
  }

  std::optional<Command> unfiltered(const Command &Run) const override {
    return Obstacle.empty() && logFor(Run) ? std::optional(Run) : std::nullopt;
  }

  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    StringRef Suite = variableOf(Run, SuiteVariable),
              Case = variableOf(Run, CaseVariable);
    Strings Names;
    for (const std::string &Name : All)
      if (Filter Own = Filters.lookup(Name);
          (Suite.empty() || Own.Suite.empty() || Own.Suite == Suite) &&
          (Case.empty() || Own.Case == Case))
        Names.push_back(Name);
    return Names;
  }

  /// A suite that is wanted whole needs only one process.
  std::vector<Strings> perProcess(const Strings &Names,
                                  const Strings &All) const override {
    std::map<std::string, Strings> Wanted, Present;
    for (const std::string &Name : Names)
      Wanted[Filters.lookup(Name).Suite].push_back(Name);
    for (const std::string &Name : All)
      Present[Filters.lookup(Name).Suite].push_back(Name);
    std::vector<Strings> Parts;
    for (const auto &[Suite, Cases] : Wanted)
      if (!Suite.empty() && Cases == Present[Suite] && Present[""].empty())
        Parts.push_back(Cases);
      else
        llvm::append_range(Parts, oneByOne(Cases));
    return Parts;
  }

  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &) const override {
    Command Result = Run;
    Filter Own = Filters.lookup(Names.front());
    if (!Own.Suite.empty())
      Result.Environment[SuiteVariable] = Own.Suite;
    if (Names.size() == 1)
      Result.Environment[CaseVariable] = Own.Case;
    return Result;
  }

  std::optional<ReportingCommand>
  withReport(const Entry &Via, const Command &Run,
             const std::string &) const override {
    const char *Log = logFor(Run);
    if (Via.JudgedBy != Criterion::ExitStatus || !Log)
      return std::nullopt;
    return ReportingCommand{.Words = Run.Words,
                            .Environment = {std::string(Log) + "=-"},
                            .ReadsOutput = true};
  }

  CaseReport readReport(const std::string &Prefix) const override {
    std::string Output = readText(Prefix + ".out");
    CaseReport Report{.HasOwnMain = true};
    int Failures = 0;
    // Empty between runners, where the failures are printed again.
    std::optional<std::string> Suite;
    auto Add = [&](const std::string &Name, bool HasPassed) {
      Report.add(Name, {HasPassed ? Verdict::Passed : Verdict::Failed});
      Failures += !HasPassed;
    };
    // "file:line:P:case:test:iteration: message", where S is a failed fixture.
    // Both the case and the message may hold colons.
    static const llvm::Regex Result(
        ":-?[0-9]+:([PFES]):([^:]*):([A-Za-z0-9_]+):-?[0-9]+: "),
        WithColons(":-?[0-9]+:([PFES]):(.*):([A-Za-z0-9_]+):-?[0-9]+: ");
    bool HasPassed = false;
    for (StringRef Line : llvm::split(Output, '\n')) {
      StringRef Tag = Line.ltrim(' ');
      llvm::SmallVector<StringRef> Parts;
      if (Line.contains("Running suite ")) {
        Suite = Line.split("Running suite ").second;
      } else if (Tag.consume_front("<title>") && Tag.consume_back("</title>")) {
        Suite = withoutXmlEscapes(Tag);
      } else if (Line.contains("%: Checks: ") || Line == "</testsuites>") {
        Suite.reset();
        Report.IsComplete = true;
      } else if (Line.contains("<test result=")) {
        HasPassed = Line.contains("\"success\"");
      } else if (Suite && Tag.consume_front("<description>") &&
                 Tag.consume_back("</description>")) {
        Add(nameOf(*Suite, withoutXmlEscapes(Tag)), HasPassed);
      } else if (Result.match(Line, &Parts) || WithColons.match(Line, &Parts)) {
        if (Suite)
          Add(nameOf(*Suite, Parts[2]), Parts[1] == "P");
        else if (Parts[3] == "unchecked_setup")
          for (const std::string &Name : failedSetUp(Parts[2], Report))
            Add(Name, false);
      }
      Report.IsComplete &= !Suite;
    }
    Report.FailureStatuses = {1, 255, Failures % 256};
    return Report;
  }

private:
  static constexpr const char *SuiteVariable = "CK_RUN_SUITE",
                              *CaseVariable = "CK_RUN_CASE";
  struct Filter {
    /// Empty for any.
    std::string Suite;
    std::string Case;
  };

  /// The variable of a log that the project does not use, or null.
  const char *logFor(const Command &Run) const {
    if (!SetsLog && variableOf(Run, "CK_LOG_FILE_NAME").empty())
      return "CK_LOG_FILE_NAME";
    if (!SetsXml && variableOf(Run, "CK_XML_LOG_FILE_NAME").empty())
      return "CK_XML_LOG_FILE_NAME";
    return nullptr;
  }

  /// Only the summary tells of it, and without the suite. Empty if in doubt.
  Strings failedSetUp(StringRef Case, const CaseReport &Report) const {
    Strings Names;
    for (const auto &Known : Filters)
      if (Known.second.Case == Case &&
          !Report.Cases.contains(std::string_view(Known.first())))
        Names.push_back(Known.first().str());
    return Names.size() == 1 ? Names : Strings();
  }

  llvm::StringMap<Filter> Filters;
  bool SetsLog = false, SetsXml = false;
};

} // namespace

const Framework &checkFramework() {
  static const CheckFramework Instance;
  return Instance;
}

} // namespace tia
