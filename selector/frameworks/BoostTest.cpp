#include "selector/frameworks/Common.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {
namespace {

class BoostRoots : public RootFinder {
public:
  explicit BoostRoots(ArrayRef<TestRoot> Roots) {
    for (const TestRoot &Root : Roots)
      ByName[Root.Registered->Name].push_back(Root);
  }

  TestRoots find(StringRef Test) const override {
    llvm::SmallVector<StringRef> Suites(llvm::split(Test, '/'));
    StringRef Own = Suites.pop_back_val().split('<').first;
    TestRoots Result;
    auto Add = [&](RegistrationKind Kind, StringRef Name,
                   ArrayRef<StringRef> Within) {
      for (auto [Registered, Node] : ByName.lookup(Name))
        if (Registered->Kind == Kind && isWithin(Registered->Suite, Within))
          Result.Nodes.push_back(Node);
    };
    Add(RegistrationKind::BoostCase, Own, Suites);
    if (!Suites.empty())
      Add(RegistrationKind::BoostData, Suites.back(), Suites);
    if (!Result.Nodes.empty())
      for (StringRef Suite : Suites)
        Add(RegistrationKind::BoostSuite, Suite, {});
    return Result;
  }

private:
  /// Each suite is a namespace, but the project may add more of its own.
  static bool isWithin(StringRef Namespaces, ArrayRef<StringRef> Suites) {
    for (StringRef Name : llvm::split(Namespaces, '/'))
      if (!Suites.empty() && Suites.front() == Name)
        Suites = Suites.drop_front();
    return Suites.empty();
  }

  llvm::StringMap<std::vector<TestRoot>> ByName;
};

/// Graphviz: a line for each suite or case, braces around a suite's content,
/// and a dotted edge for each `depends_on`.
std::optional<Listing> readDot(const Outcome &Result, const std::string &File) {
  std::string Text = readText(File) + Result.Output;
  Listing Names;
  Strings Open;
  std::string Last;
  llvm::StringMap<std::string> Paths;
  std::vector<std::pair<StringRef, StringRef>> Edges;
  bool IsComplete = false;
  for (StringRef Line :
       llvm::split(StringRef(Text).split("digraph G {").second, '\n')) {
    if (Line == "{") {
      Names.erase(Last);
      Open.push_back(Open.empty() ? "" : Last + "/");
    } else if (Line == "}") {
      if ((IsComplete = Open.empty()))
        break;
      Open.pop_back();
    } else if (Line.contains(",label=\"") && !Open.empty()) {
      StringRef Label = Line.split(",label=\"").second;
      Last = Open.back() + Label.take_front(Label.find_first_of("|\"")).str();
      Paths[Line.split('[').first] = Last;
      if (Line.contains(",color=green,"))
        Names.insert(Last);
    } else if (Line.contains("style=dotted")) {
      Edges.push_back(Line.split('[').first.split(" -> "));
    }
  }
  if (!IsComplete)
    return std::nullopt;

  auto CasesIn = [&](StringRef Unit) {
    std::string Path = Paths.lookup(Unit);
    return Names.contains(Path) ? Strings{Path}
                                : Strings(Names.lower_bound(Path + "/"),
                                          Names.lower_bound(Path + "0"));
  };
  for (auto [From, To] : Edges)
    for (const std::string &Name : CasesIn(From))
      llvm::append_range(Names.Prerequisites[Name], CasesIn(To));
  return Names;
}

/// Whether a word other than the first belongs to a filter.
bool isBoostFilter(const Strings &Words, size_t I) {
  return Words[I] == "-t" || Words[I - 1] == "-t" ||
         Words[I].starts_with("--run_test=");
}

/// Whether a fixture of Suite, or of a suite in it, has failed.
bool failsOutsideCases(const XmlElement &Suite) {
  auto Count = [](const XmlElement &Unit) {
    uint64_t Failures = 0;
    llvm::to_integer(Unit["assertions_failed"], Failures);
    return Failures;
  };
  uint64_t InChildren = 0;
  for (const XmlElement &Child : Suite.Children) {
    if (Child.Tag == "TestSuite" && failsOutsideCases(Child))
      return true;
    InChildren += Count(Child);
  }
  return Count(Suite) > InChildren;
}

/// Calls Visit with the path of each case below the master suite.
void forEachBoostCase(
    const XmlElement &Suite, const std::string &Path,
    llvm::function_ref<void(const std::string &, const XmlElement &)> Visit) {
  for (const XmlElement &Child : Suite.Children)
    if (Child.Tag == "TestCase")
      Visit(Path + Child["name"].str(), Child);
    else if (Child.Tag == "TestSuite")
      forEachBoostCase(Child, Path + Child["name"].str() + "/", Visit);
}

/// The case that a plain log shows to have begun and not ended. Unlike the XML
/// log, that one is flushed line by line.
std::string runningBoostCase(StringRef Log) {
  std::vector<StringRef> Open;
  bool IsInCase = false;
  for (StringRef Line : llvm::split(Log, '\n')) {
    if (StringRef Unit = Line.split(": Entering test ").second;
        Unit.starts_with("suite \"") || Unit.starts_with("case \"")) {
      Open.push_back(Unit.split('"').second.drop_back());
      IsInCase = Unit.starts_with("case");
    } else if (!Open.empty() && (Line.contains(": Leaving test suite \"") ||
                                 Line.contains(": Leaving test case \""))) {
      Open.pop_back();
      IsInCase = false;
    }
  }
  return IsInCase ? llvm::join(Open, "/") : "";
}

class BoostTest : public Framework {
public:
  StringRef name() const override { return "Boost.Test"; }

  bool isUsedBy(const Program &Subject) const override {
    return registers(Subject, RegistrationKind::BoostCase,
                     RegistrationKind::BoostData) ||
           mentions(Subject, "_ZN5boost9unit_test14unit_test_mainE");
  }

  ArrayRef<StringRef> harmfulVariables() const override {
    static constexpr StringRef Names[] = {
        "BOOST_TEST_RUN_FILTERS",  "BOOST_TESTS_TO_RUN",
        "BOOST_TEST_LOGGER",       "BOOST_TEST_OUTPUT_FORMAT",
        "BOOST_TEST_LIST_CONTENT", "BOOST_TEST_LIST_LABELS"};
    return Names;
  }

  bool isReservedOption(StringRef Word) const override {
    return llvm::is_contained({"--run_test", "--logger", "--log_format",
                               "--log_level", "--log_sink", "--report_format",
                               "--report_level", "--report_sink",
                               "--output_format"},
                              Word.split('=').first);
  }

  std::optional<Command> unfiltered(const Command &Run) const override {
    if (auto Set = Run.Environment.find("BOOST_TEST_RUN_FILTERS");
        Set != Run.Environment.end() && Set->second)
      return std::nullopt;
    Command Result = Run.with({Run.Words.front()});
    for (size_t I = 1; I < Run.Words.size(); ++I) {
      StringRef Word = Run.Words[I];
      if (Word == "-t")
        ++I;
      else if (Word == "--" || !Word.starts_with("--") ||
               Word.starts_with("--list"))
        return std::nullopt;
      else if (!isReservedOption(Word))
        Result.Words.push_back(Word.str());
    }
    return Result;
  }

  Expected<Listing> list(const Command &Run) const override {
    Expected<Listing> All =
        listWith(unfiltered(Run).value_or(Run),
                 {"--list_content=DOT", "--report_sink=@FILE@"}, readDot);
    if (All) {
      Strings Own = casesOf(Run, *All).value_or(Strings());
      All->clear();
      All->insert(Own.begin(), Own.end());
    }
    return All;
  }

  /// A listing ignores filters, so only the names of cases can be followed.
  /// Naming a suite would also run its disabled cases.
  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    Strings Work;
    for (size_t I = 1; I < Run.Words.size(); ++I)
      if (StringRef Filter = Run.Words[I];
          isBoostFilter(Run.Words, I) && Filter != "-t") {
        Filter.consume_front("--run_test=");
        for (StringRef Path : llvm::split(Filter, ':'))
          Work.push_back(Path.str());
      }
    if (Work.empty())
      return Strings(All.begin(), All.end());
    Listing Chosen;
    while (!Work.empty()) {
      std::string Path = std::move(Work.back());
      Work.pop_back();
      if (!All.contains(Path))
        return Strings();
      if (auto Needs = All.Prerequisites.find(Path);
          Chosen.insert(Path).second && Needs != All.Prerequisites.end())
        llvm::append_range(Work, Needs->second);
    }
    return Strings(Chosen.begin(), Chosen.end());
  }

  std::unique_ptr<RootFinder> indexRoots(ArrayRef<TestRoot> Roots,
                                         const CodeView &) const override {
    return std::make_unique<BoostRoots>(Roots);
  }

  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &) const override {
    Command Result = Run.with({Run.Words.front()});
    for (size_t I = 1; I < Run.Words.size(); ++I)
      if (!isBoostFilter(Run.Words, I))
        Result.Words.push_back(Run.Words[I]);
    for (const Strings &Batch : inBatches(Names))
      Result.Words.push_back("--run_test=" + llvm::join(Batch, ":"));
    return Result;
  }

  std::optional<ReportingCommand>
  withReport(const Entry &Via, const Command &Run,
             const std::string &Prefix) const override {
    if (Via.JudgedBy != Criterion::ExitStatus)
      return std::nullopt;
    for (const auto &[Name, Value] : Run.Environment)
      if (Value &&
          llvm::is_contained({"BOOST_TEST_LOGGER", "BOOST_TEST_LOG_SINK",
                              "BOOST_TEST_REPORT_SINK"},
                             Name))
        return std::nullopt;
    ReportingCommand Result;
    for (StringRef Word : Run.Words) {
      auto [Option, Value] = Word.split('=');
      bool IsLogger = Option == "--logger";
      if (IsLogger ? Value.contains("XML")
                   : isReservedOption(Word) &&
                         (Option.ends_with("_sink") || Value == "JUNIT"))
        return std::nullopt;
      if (IsLogger || Option == "--run_test" || !isReservedOption(Word))
        Result.Words.push_back(Word.str());
    }
    Result.Words.insert(Result.Words.end(),
                        {"--report_format=XML", "--report_level=detailed",
                         "--report_sink=" + Prefix + ".xml",
                         "--logger=XML,test_suite," + Prefix + ".log"});
    if (llvm::none_of(Run.Words, [](StringRef Word) {
          return Word.starts_with("--logger");
        }))
      Result.Words.push_back("--logger=HRF,test_suite," + Prefix + ".txt");
    return Result;
  }

  /// The report has the verdicts, and the log has times and messages.
  CaseReport readReport(const std::string &Prefix) const override {
    XmlElement Verdicts = readXml(Prefix + ".xml"),
               Log = readXml(Prefix + ".log");
    CaseReport Report{.IsComplete = Verdicts.IsClosed,
                      .FailureStatuses = {200, 201}};
    bool AnyFailed = false, AnyFatal = false;
    for (const XmlElement &Master : Verdicts.Children) {
      Report.HasOtherFailure |= failsOutsideCases(Master);
      forEachBoostCase(
          Master, "", [&](const std::string &Path, const XmlElement &Case) {
            Verdict Outcome = Case["result"] == "passed"    ? Verdict::Passed
                              : Case["result"] == "skipped" ? Verdict::Skipped
                                                            : Verdict::Failed;
            AnyFailed |= Outcome == Verdict::Failed;
            Report.add(Path, {Outcome});
          });
    }
    for (const XmlElement &Master : Log.Children)
      forEachBoostCase(
          Master, "", [&](const std::string &Path, const XmlElement &Case) {
            const XmlElement *Time = Case.child("TestingTime");
            AnyFatal |= Case.child("Exception") != nullptr;
            if (!Case.IsClosed)
              Report.Running = Path;
            if (auto Own = Report.Cases.find(Path);
                Own != Report.Cases.end() && Time) {
              llvm::to_integer(Time->Text, Own->second.Microseconds);
              Own->second.Failures = describeFailures(Case);
            }
          });
    if (Report.Running.empty() && !Report.IsComplete)
      Report.Running = runningBoostCase(readText(Prefix + ".txt"));
    // So read those that need a failed case, and all after a fatal error.
    if (AnyFailed || Report.HasOtherFailure)
      std::erase_if(Report.Cases, [](const auto &Case) {
        return Case.second.Outcome == Verdict::Skipped;
      });
    Report.GaveUp = AnyFatal;
    return Report;
  }
};

} // namespace

const Framework &boostTest() {
  static const BoostTest Instance;
  return Instance;
}

} // namespace tia
