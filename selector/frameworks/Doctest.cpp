#include "selector/frameworks/XmlFramework.h"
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

class Doctest : public XmlFramework {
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
        Run, {"--dt-list-test-cases", "--dt-reporters=xml", "--dt-out=@FILE@"},
        readListing);
  }

  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    auto Filter = llvm::find_if(llvm::reverse(Run.Words), filtersByName);
    std::optional<Command> Filtered = unfiltered(Run);
    if (Filter == Run.Words.rend() || !Filtered)
      return Strings(All.begin(), All.end());
    // doctest_discover_tests makes an entry like this for each case.
    StringRef Name = StringRef(*Filter).split('=').second;
    if (Name.find_first_of("*?,\\") == StringRef::npos &&
        All.contains(std::string_view(Name)))
      return Strings{Name.str()};
    Filtered->Words.push_back(*Filter);
    auto Matched = llvm::expectedToOptional(list(*Filtered));
    if (!Matched)
      return std::nullopt;
    return Strings(Matched->begin(), Matched->end());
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

  Strings filterArguments(const Strings &Names) const override {
    return {"--dt-test-case=" +
            llvm::join(llvm::map_range(Names, escapeForDoctest), ",")};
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

  Strings reportArguments(const std::string &Folder) const override {
    return {"--dt-reporters=xml", "--dt-duration=true",
            "--dt-out=" + Folder + "/report.xml"};
  }

  CaseResults readResults(const std::string &Folder) const override {
    CaseResults Results;
    XmlElement Top = readXml(Folder + "/report.xml");
    for (const XmlElement *Case : Top.all("TestCase")) {
      const XmlElement *Overall = Case->child("OverallResultsAsserts");
      if (!Overall)
        continue;
      // Several cases may have one name.
      CaseResult &Result = Results[(*Case)["name"].str()];
      Result.Microseconds += microseconds((*Overall)["duration"]);
      StringRef Success = (*Overall)["test_case_success"];
      if (Success.empty() ? (*Overall)["failures"] != "0" : Success != "true") {
        Result.Outcome = Verdict::Failed;
        Result.Output += describeFailures(*Case);
      } else if (Result.Outcome != Verdict::Failed) {
        Result.Outcome = Verdict::Passed;
      }
    }
    return Results;
  }
};

} // namespace

const Framework &doctest() {
  static const Doctest Instance;
  return Instance;
}

} // namespace tia
