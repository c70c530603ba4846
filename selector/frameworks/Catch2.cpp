#include "selector/frameworks/Common.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {
namespace {

/// A command line, sorted by what tia must do with each word.
struct CatchWords {
  Strings Kept;
  Strings Filters;
  Strings Reports;
  bool IsUnderstood = true;
};

bool isAmongWords(StringRef Word, StringRef List) {
  return llvm::is_contained(llvm::split(List, ' '), Word);
}

bool isCatchReportOption(StringRef Name) {
  return isAmongWords(Name,
                      "-o --out -r --reporter -d --durations -v --verbosity");
}

CatchWords sortCatchWords(const Strings &Words) {
  CatchWords Result{{Words.front()}};
  bool MayTakeValue = false;
  for (size_t I = 1; I < Words.size(); ++I) {
    StringRef Name = StringRef(Words[I]).split('=').first;
    if (!Name.starts_with("-")) {
      // After an option of the program's own, it could be a value.
      Result.IsUnderstood &= !MayTakeValue;
      Result.Filters.push_back(Words[I]);
      continue;
    }
    bool TakesValue =
        isCatchReportOption(Name) ||
        isAmongWords(
            Name, "-n --name -x --abortx -w --warn -D --min-duration --order "
                  "--rng-seed --use-colour --colour-mode --benchmark-samples");
    MayTakeValue =
        !TakesValue && Name == Words[I] &&
        !isAmongWords(Name,
                      "-s --success -b --break -e --nothrow -i --invisibles -a "
                      "--abort --skip-benchmarks --allow-running-no-tests");
    Result.IsUnderstood &=
        !Name.starts_with("--list") && !Name.starts_with("--shard") &&
        !isAmongWords(
            Name,
            "-l -t -h -# -f --input-file -c --section --filenames-as-tags");
    size_t Count =
        TakesValue && Name == Words[I] && I + 1 < Words.size() ? 2 : 1;
    llvm::append_range(isCatchReportOption(Name) ? Result.Reports : Result.Kept,
                       ArrayRef(Words).slice(I, Count));
    I += Count - 1;
  }
  return Result;
}

/// A star at either end stays a wildcard, which can only run more.
std::string escapeForCatch(StringRef Name) {
  std::string Escaped = Name.consume_front("exclude:") ? "*xclude:" : "";
  for (char C : Name) {
    if (StringRef("\\,[]\"").contains(C) ||
        (Escaped.empty() && StringRef("~-#").contains(C)))
      Escaped += '\\';
    Escaped += C;
  }
  return Escaped;
}

class Catch2 : public Framework {
public:
  explicit Catch2(int Version) : Version(Version) {}

  StringRef name() const override {
    return Version == 2 ? "Catch2 2" : "Catch2 3";
  }

  bool isUsedBy(const Program &Subject) const override {
    return mentions(
        Subject, Version == 2 ? "_ZN5Catch7AutoRegC1EPNS_12ITestInvoker"
                              : "_ZN5Catch7AutoRegC1ENS_6Detail10unique_ptr");
  }

  ArrayRef<StringRef> harmfulVariables() const override {
    static constexpr StringRef Names[] = {
        "TESTBRIDGE_TEST_ONLY", "TEST_TOTAL_SHARDS", "TEST_SHARD_INDEX",
        "XML_OUTPUT_FILE"};
    return Names;
  }

  bool isReservedOption(StringRef Word) const override {
    return isCatchReportOption(Word.split('=').first);
  }

  std::optional<Command> unfiltered(const Command &Run) const override {
    CatchWords Words = sortCatchWords(Run.Words);
    if (!Words.IsUnderstood)
      return std::nullopt;
    return Run.with(Words.Kept);
  }

  Expected<Listing> list(const Command &Run) const override {
    CatchWords Words = sortCatchWords(Run.Words);
    llvm::append_range(Words.Kept, Words.Filters);
    Command List = Run.with(Words.Kept);
    // The list for people comes first, and ends any line that `main` began.
    if (Version == 2)
      return listWith(List,
                      {"--list-test-names-only", "--list-tests", "-v", "high"},
                      readLines);
    return listWith(List, {"--list-tests", "-r", "xml", "-o", "@FILE@"},
                    readListing);
  }

  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    CatchWords Words = sortCatchWords(Run.Words);
    if (Words.Filters.empty())
      return Strings(All.begin(), All.end());
    // catch_discover_tests makes an entry like this for each case.
    std::string Name = Words.Filters.front();
    llvm::erase(Name, '\\');
    if (Words.Filters.size() == 1 && All.contains(Name) &&
        !StringRef(Name).contains('*') &&
        !All.Homonyms.contains(StringRef(Name).lower()) &&
        Words.Filters.front() == escapeForCatch(Name))
      return Strings{Name};
    return std::nullopt;
  }

  std::unique_ptr<RootFinder> indexRoots(ArrayRef<TestRoot> Roots,
                                         const CodeView &) const override {
    auto Finder = std::make_unique<RootsByName>();
    for (auto [Registered, Node] : Roots) {
      StringRef Name = StringRef(Registered->Name).ltrim();
      if (Registered->Kind == RegistrationKind::CatchCase)
        Finder->Names[Name.rtrim()].push_back(Node);
      else if (Registered->Kind == RegistrationKind::CatchTemplate)
        Finder->Prefixes[Name].push_back(Node);
    }
    return Finder;
  }

  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &) const override {
    CatchWords Words = sortCatchWords(Run.Words);
    // Before the options, of which the last may take a value.
    Words.Kept.insert(Words.Kept.begin() + 1,
                      llvm::join(llvm::map_range(Names, escapeForCatch), ","));
    llvm::append_range(Words.Kept, Words.Reports);
    return Run.with(Words.Kept);
  }

  std::optional<ReportingCommand>
  withReport(const Entry &Via, const Command &Run,
             const std::string &Prefix) const override {
    // The XML reporter takes in all that a test prints.
    if (Via.JudgedBy != Criterion::ExitStatus)
      return std::nullopt;
    CatchWords Words = sortCatchWords(Run.Words);
    auto HasOption = [&](StringRef Spellings) {
      return llvm::any_of(Words.Reports, [&](StringRef Word) {
        return isAmongWords(Word.split('=').first, Spellings);
      });
    };
    if (!HasOption("-o --out") && llvm::none_of(Words.Reports, [](StringRef W) {
          return W.contains("::out=");
        })) {
      Words.Kept.insert(Words.Kept.begin() + 1, Words.Filters.begin(),
                        Words.Filters.end());
      Words.Kept.insert(Words.Kept.end(),
                        {"-r", "xml", "-d", "yes", "-o", Prefix + ".xml"});
      return ReportingCommand{Words.Kept};
    }
    if (Version == 2)
      return std::nullopt;
    ReportingCommand Both{Run.Words};
    if (!HasOption("-r --reporter"))
      Both.Words.insert(Both.Words.end(), {"-r", "console"});
    Both.Words.insert(Both.Words.end(), {"-r", "xml::out=" + Prefix + ".xml"});
    return Both;
  }

  CaseReport readReport(const std::string &Prefix) const override {
    XmlElement Top = readXml(Prefix + ".xml");
    CaseReport Report{.IsComplete = Top.IsClosed};
    // The number of failed checks, or in later releases always 42.
    int Failures = 0;
    if (const XmlElement *Totals = Top.child("OverallResults"))
      llvm::to_integer((*Totals)["failures"], Failures);
    Report.FailureStatuses = {std::min(Failures, 255), 42};
    for (const XmlElement *Case : Top.all("TestCase")) {
      std::string Name = (*Case)["name"].trim().str();
      const XmlElement *Overall = Case->child("OverallResult");
      if (!Overall) {
        Report.Running = Name;
        continue;
      }
      ReportedCase Result{Verdict::Passed,
                          microseconds((*Overall)["durationInSeconds"])};
      if ((*Overall)["success"] != "true")
        Result = {Verdict::Failed, Result.Microseconds,
                  describeFailures(*Case)};
      else if (!(*Overall)["skips"].ltrim('0').empty())
        Result.Outcome = Verdict::Skipped;
      Report.add(Name, Result);
    }
    return Report;
  }

private:
  /// `name<tab>@file:line`, and the count of both lists is the exit status.
  static std::optional<Listing> readLines(const Outcome &Result,
                                          const std::string &) {
    Listing Names;
    size_t Count = 0;
    for (StringRef Line : llvm::split(Result.Output, '\n')) {
      auto [Name, Place] = Line.rsplit("\t@");
      if (Place.empty())
        continue;
      if (Name.starts_with("\"#") && Name.ends_with("\""))
        Name = Name.drop_front().drop_back();
      Names.emplace(Name.trim());
      Count += 2;
    }
    // Depending on the release, the status stops at 255 or wraps around.
    auto Status = static_cast<size_t>(Result.ExitCode);
    if (Result.Signal ||
        (Status != Count % 256 && Status != std::min<size_t>(Count, 255)) ||
        Count == 0)
      return std::nullopt;
    Names.EndedCleanly = true;
    return Names;
  }

  static std::optional<Listing> readListing(const Outcome &,
                                            const std::string &File) {
    XmlElement Top = readXml(File);
    if (!Top.IsClosed || Top.Tag != "MatchingTests")
      return std::nullopt;
    Listing Names;
    for (const XmlElement *Name : Top.all("Name"))
      Names.emplace(StringRef(Name->Text).trim());
    return Names;
  }

  int Version;
};

} // namespace

const Framework &catch2Version2() {
  static const Catch2 Instance(2);
  return Instance;
}

const Framework &catch2Version3() {
  static const Catch2 Instance(3);
  return Instance;
}

} // namespace tia
