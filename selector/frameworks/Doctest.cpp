#include "selector/frameworks/Common.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {
namespace {

/// `--dt-test-case=a` gives "test-case".
StringRef doctestOption(StringRef Word) {
  if (!Word.starts_with("-"))
    return "";
  Word = Word.ltrim('-').split('=').first;
  Word.consume_front("dt-");
  return Word;
}

bool filtersByName(StringRef Word) {
  return llvm::is_contained({"tc", "test-case"}, doctestOption(Word));
}

std::string escapeForDoctest(StringRef Name) {
  std::string Escaped;
  for (char C : Name)
    Escaped += C == ',' || C == '\\' ? std::string{'\\', C} : std::string{C};
  return Escaped;
}

class Doctest : public Framework {
public:
  StringRef name() const override { return "doctest"; }

  bool isUsedBy(const Program &Subject) const override {
    return mentions(Subject, "_ZN7doctest7Context3runEv");
  }

  bool isReservedOption(StringRef Word) const override {
    return filtersByName(Word) ||
           llvm::is_contained({"r", "reporters", "o", "out"},
                              doctestOption(Word));
  }

  /// Filters of other kinds stay, since a test must pass them all.
  std::optional<Command> unfiltered(const Command &Run) const override {
    for (StringRef Word : ArrayRef(Run.Words).drop_front())
      if (doctestOption(Word).starts_with("list-") ||
          llvm::is_contained({"f", "first", "l", "last", "c", "count", "ltc",
                              "lts", "nr", "no-run"},
                             doctestOption(Word)))
        return std::nullopt;
    Command Result = Run;
    llvm::erase_if(Result.Words,
                   [&](StringRef W) { return isReservedOption(W); });
    return Result;
  }

  Expected<Listing> list(const Command &Run) const override {
    return listWith(
        withoutReports(Run),
        {"--dt-list-test-cases", "--dt-reporters=xml", "--dt-out=@FILE@"},
        readListing);
  }

  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    size_t Filters = llvm::count_if(Run.Words, filtersByName);
    if (Filters == 0)
      return Strings(All.begin(), All.end());
    // doctest_discover_tests makes an entry like this for each case.
    StringRef Name =
        StringRef(*llvm::find_if(Run.Words, filtersByName)).split('=').second;
    if (Filters == 1 && Name.find_first_of("*?,\\") == StringRef::npos &&
        All.contains(std::string_view(Name)) &&
        !All.Homonyms.contains(Name.lower()))
      return Strings{Name.str()};
    return std::nullopt;
  }

  std::unique_ptr<RootFinder> indexRoots(ArrayRef<TestRoot> Roots,
                                         const CodeView &) const override {
    auto Finder = std::make_unique<RootsByName>();
    for (auto [Registered, Node] : Roots)
      if (Registered->Kind == RegistrationKind::DoctestCase) {
        Finder->Names[Registered->Name].push_back(Node);
        Finder->Prefixes[Registered->Name + "<"].push_back(Node);
      }
    return Finder;
  }

  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &) const override {
    Command Result = Run;
    llvm::erase_if(Result.Words, filtersByName);
    Result.Words.push_back(
        "--dt-test-case=" +
        llvm::join(llvm::map_range(Names, escapeForDoctest), ","));
    return Result;
  }

  std::optional<ReportingCommand>
  withReport(const Entry &Via, const Command &Run,
             const std::string &Prefix) const override {
    // All reporters write to one stream.
    if (Via.JudgedBy != Criterion::ExitStatus ||
        llvm::any_of(Run.Words, [](StringRef Word) {
          return llvm::is_contained({"o", "out"}, doctestOption(Word));
        }))
      return std::nullopt;
    ReportingCommand Result{withoutReports(Run).Words};
    Result.Words.insert(Result.Words.end(),
                        {"--dt-reporters=xml", "--dt-duration=true",
                         "--dt-out=" + Prefix + ".xml"});
    return Result;
  }

  CaseReport readReport(const std::string &Prefix) const override {
    XmlElement Top = readXml(Prefix + ".xml");
    CaseReport Report{.IsComplete = Top.IsClosed, .FailureStatuses = {1}};
    for (const XmlElement *Case : Top.all("TestCase")) {
      const XmlElement *Overall = Case->child("OverallResultsAsserts");
      if (!Case->IsClosed)
        Report.Running = (*Case)["name"];
      if (!Overall)
        continue;
      ReportedCase Result{Verdict::Passed,
                          microseconds((*Overall)["duration"])};
      StringRef Success = (*Overall)["test_case_success"];
      if (Success.empty() ? (*Overall)["failures"] != "0" : Success != "true")
        Result = {Verdict::Failed, Result.Microseconds,
                  describeFailures(*Case)};
      Report.add((*Case)["name"].str(), Result);
    }
    return Report;
  }

private:
  static std::optional<Listing> readListing(const Outcome &,
                                            const std::string &File) {
    XmlElement Top = readXml(File);
    if (!Top.child("OverallResultsTestCases"))
      return std::nullopt;
    Listing Names;
    for (const XmlElement *Case : Top.all("TestCase"))
      Names.emplace((*Case)["name"]);
    return Names;
  }

  Command withoutReports(Command Run) const {
    llvm::erase_if(Run.Words, [&](StringRef Word) {
      return isReservedOption(Word) && !filtersByName(Word);
    });
    return Run;
  }
};

} // namespace

const Framework &doctest() {
  static const Doctest Instance;
  return Instance;
}

} // namespace tia
