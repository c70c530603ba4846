#include "selector/frameworks/XmlFramework.h"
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

/// Graphviz: a line for each suite or case, and braces around a suite's
/// content.
std::optional<Listing> readDot(const Outcome &Result, const std::string &File) {
  std::string Text = readText(File) + Result.Output;
  Listing Names;
  Strings Open;
  std::string Last;
  for (StringRef Line :
       llvm::split(StringRef(Text).split("digraph G {").second, '\n')) {
    if (Line == "{") {
      Names.erase(Last);
      Open.push_back(Open.empty() ? "" : Last + "/");
    } else if (Line == "}") {
      if (Open.empty())
        return Names;
      Open.pop_back();
    } else if (Line.contains(",label=\"") && !Open.empty()) {
      StringRef Label = Line.split(",label=\"").second;
      Last = Open.back() + Label.take_front(Label.find_first_of("|\"")).str();
      if (Line.contains(",color=green,"))
        Names.insert(Last);
    }
  }
  return std::nullopt;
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

class BoostTest : public XmlFramework {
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
    Command Result{{Run.Words.front()}, Run.Directory, Run.Environment};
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
    return listWith(Run, {"--list_content=DOT", "--report_sink=@FILE@"},
                    readDot);
  }

  /// A listing ignores filters, so only the names of cases can be followed.
  /// Naming a suite would also run its disabled cases.
  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    Listing Chosen;
    for (size_t I = 1; I < Run.Words.size(); ++I) {
      StringRef Filter = Run.Words[I];
      if (!Filter.consume_front("--run_test=") && Run.Words[I - 1] != "-t")
        continue;
      for (StringRef Path : llvm::split(Filter, ':')) {
        if (!All.contains(std::string_view(Path)))
          return std::nullopt;
        Chosen.emplace(Path);
      }
    }
    const Listing &Cases = Chosen.empty() ? All : Chosen;
    return Strings(Cases.begin(), Cases.end());
  }

  std::unique_ptr<RootFinder> indexRoots(ArrayRef<TestRoot> Roots,
                                         const CodeView &) const override {
    return std::make_unique<BoostRoots>(Roots);
  }

  Strings filterArguments(const Strings &Names) const override {
    return {"--run_test=" + llvm::join(Names, ":")};
  }

private:
  Strings reportArguments(const std::string &Folder) const override {
    return {"--report_format=XML", "--report_level=detailed",
            "--report_sink=" + Folder + "/report.xml",
            "--logger=XML,test_suite," + Folder + "/log.xml"};
  }

  /// The report has the verdicts, and the log has times and messages.
  CaseResults readResults(const std::string &Folder) const override {
    CaseResults Results;
    XmlElement Verdicts = readXml(Folder + "/report.xml"),
               Log = readXml(Folder + "/log.xml");
    for (const XmlElement &Master : Verdicts.Children)
      forEachBoostCase(Master, "",
                       [&](const std::string &Path, const XmlElement &Case) {
                         Results[Path].Outcome =
                             Case["result"] == "passed"    ? Verdict::Passed
                             : Case["result"] == "skipped" ? Verdict::Skipped
                                                           : Verdict::Failed;
                       });
    for (const XmlElement &Master : Log.Children)
      forEachBoostCase(
          Master, "", [&](const std::string &Path, const XmlElement &Case) {
            const XmlElement *Time = Case.child("TestingTime");
            if (auto Own = Results.find(Path); Own != Results.end() && Time) {
              llvm::to_integer(Time->Text, Own->second.Microseconds);
              Own->second.Output = describeFailures(Case);
            }
          });
    // After a fatal error, the cases that never began read as skipped.
    if (llvm::any_of(Results,
                     [](const auto &Case) { return Case.second.isBad(); }))
      std::erase_if(Results, [](const auto &Case) {
        return Case.second.Outcome == Verdict::Skipped;
      });
    return Results;
  }
};

} // namespace

const Framework &boostTest() {
  static const BoostTest Instance;
  return Instance;
}

} // namespace tia
