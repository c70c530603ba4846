#include "selector/frameworks/RecordedCases.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {
namespace {

class CriterionFramework : public RecordedCases {
public:
  CriterionFramework() : RecordedCases(RegistrationKind::CriterionCase) {}

  StringRef name() const override { return "Criterion"; }

  std::shared_ptr<const Framework>
  adaptedTo(const Program &Subject) const override {
    auto Own = std::make_shared<CriterionFramework>();
    if (!Own->readCases(Subject))
      Own->Obstacle = "runs whole, since Criterion does not get its command "
                      "line. Pass main's arguments to criterion_handle_args.";
    return Own;
  }

  bool restartsItself() const override { return true; }
  bool readsOwnBinaries() const override { return true; }

  ArrayRef<StringRef> harmfulVariables() const override {
    static constexpr StringRef Names[] = {"CRITERION_TEST_PATTERN"};
    return Names;
  }

  /// An entry's own filter must name one case.
  std::optional<Command> unfiltered(const Command &Run) const override {
    Command Result = Run;
    Strings Filters = takeFilters(Result);
    auto EndsEarly = [](StringRef Word) {
      return llvm::is_contained({"-l", "--list", "-h", "--help", "-v",
                                 "--version", "-f", "--fail-fast"},
                                Word);
    };
    if (!Obstacle.empty() || llvm::any_of(Run.Words, EndsEarly) ||
        !variableOf(Run, "CRITERION_TEST_PATTERN").empty() ||
        Filters.size() > 1 ||
        (!Filters.empty() && !Listed.contains(Filters[0])))
      return std::nullopt;
    return Result;
  }

  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    Command Rest = Run;
    Strings Filters = takeFilters(Rest);
    return Filters.empty() ? Strings(All.begin(), All.end()) : Filters;
  }

  std::vector<Strings> perProcess(const Strings &Names,
                                  const Strings &) const override {
    // Its patterns get slow as they grow.
    constexpr size_t Most = 50;
    std::vector<Strings> Parts;
    for (size_t Done = 0; Done < Names.size(); Done += Most)
      Parts.push_back(ArrayRef(Names).drop_front(Done).take_front(Most));
    return Parts;
  }

  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &) const override {
    Command Result = Run;
    takeFilters(Result);
    Result.Words.push_back("--filter=@(" + llvm::join(Names, "|") + ")");
    return Result;
  }

  std::optional<ReportingCommand>
  withReport(const Entry &Via, const Command &Run,
             const std::string &Prefix) const override {
    if (Via.JudgedBy != Criterion::ExitStatus)
      return std::nullopt;
    // A case whose tear-down crashes is reported as passed, and only the exit
    // status tells. Another failure would hide that.
    ReportingCommand Result{.Words = Run.Words, .IsPartial = true};
    Result.Words.push_back("-Oxml:" + Prefix + ".xml");
    return Result;
  }

  CaseReport readReport(const std::string &Prefix) const override {
    XmlElement Top = readXml(Prefix + ".xml");
    CaseReport Report{.IsComplete = Top.IsClosed, .FailureStatuses = {1}};
    for (const XmlElement *Suite : Top.all("testsuite"))
      for (const XmlElement *Case : Suite->all("testcase")) {
        StringRef Status = (*Case)["status"];
        Report.add(nameOf((*Suite)["name"], (*Case)["name"]),
                   {Status == "PASSED"    ? Verdict::Passed
                    : Status == "SKIPPED" ? Verdict::Skipped
                                          : Verdict::Failed,
                    microseconds((*Case)["time"]), describeFailures(*Case)});
      }
    return Report;
  }

private:
  static Strings takeFilters(Command &Run) {
    Strings Filters, Kept;
    bool IsValue = false;
    for (StringRef Word : Run.Words)
      if (std::exchange(IsValue, false) || Word.consume_front("--filter=") ||
          Word.consume_front("--pattern="))
        Filters.emplace_back(Word);
      else if (!(IsValue = Word == "--filter" || Word == "--pattern"))
        Kept.emplace_back(Word);
    Run.Words = std::move(Kept);
    return Filters;
  }
};

} // namespace

const Framework &criterion() {
  static const CriterionFramework Instance;
  return Instance;
}

} // namespace tia
