// A filter of CppUTest is a set of groups and a set of names, and it runs every
// pair. Its reports go to fixed files, so tia reads the output of -v.
#include "selector/frameworks/Common.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace tia {
namespace {

/// Removes the filters from Run, and gives each with its value, as "-sgGroup".
Strings takeCppUTestFilters(Command &Run) {
  constexpr StringRef Options[] = {"-g",   "-sg", "-xg",   "-xsg",        "-n",
                                   "-sn",  "-xn", "-xsn",  "-t",          "-st",
                                   "-xst", "-xt", "TEST(", "IGNORE_TEST("};
  Strings Filters, Kept = {Run.Words.front()};
  bool IsValue = false;
  for (StringRef Word : ArrayRef(Run.Words).drop_front())
    if (std::exchange(IsValue, false)) {
      Filters.back() += Word;
    } else if (llvm::any_of(Options,
                            [&](StringRef O) { return Word.starts_with(O); })) {
      Filters.emplace_back(Word);
      IsValue = llvm::is_contained(Options, Word);
    } else {
      Kept.emplace_back(Word);
    }
  Run.Words = std::move(Kept);
  return Filters;
}

class CppUTest : public Framework {
public:
  StringRef name() const override { return "CppUTest"; }

  bool isUsedBy(const Program &Subject) const override {
    return registers(Subject, RegistrationKind::CppUTestCase,
                     RegistrationKind::CppUTestCase);
  }

  std::shared_ptr<const Framework>
  adaptedTo(const Program &Subject) const override {
    auto Own = std::make_shared<CppUTest>();
    Own->TakesOptions =
        notesOn(name(), RegistrationKind::RunnerCall, Subject).size() == 1 &&
        notesOn(name(), RegistrationKind::UnknownCases, Subject).empty();
    return Own;
  }

  std::string whyRunsWhole() const override {
    return TakesOptions ? ""
                        : "runs whole, since CppUTest may not get its command "
                          "line. Call RUN_ALL_TESTS once, in main, with main's "
                          "own arguments.";
  }

  bool knows(RegistrationKind Kind) const override {
    return Kind == RegistrationKind::CppUTestCase;
  }

  /// With -ojunit, it prints no results, and writes a file for each group.
  std::optional<Command> unfiltered(const Command &Run) const override {
    Command Result = Run;
    takeCppUTestFilters(Result);
    if (!TakesOptions ||
        llvm::any_of(ArrayRef(Result.Words).drop_front(), [](StringRef Word) {
          return startsWithAny(Word, {"-l", "-h", "-o"});
        }))
      return std::nullopt;
    return Result;
  }

  Expected<Listing> list(const Command &Run) const override {
    return listWith(Run, {"-ln"}, readListing, /*DropErrorOutput=*/true);
  }

  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    Command Rest = Run;
    Strings Filters = takeCppUTestFilters(Rest);
    if (Filters.empty())
      return Strings(All.begin(), All.end());
    // cpputest_discover_tests makes an entry like this for each case.
    if (Filters.size() == 2 && Filters[0].starts_with("-sg") &&
        Filters[1].starts_with("-sn"))
      if (std::string Name = Filters[0].substr(3) + "." + Filters[1].substr(3);
          All.contains(Name))
        return Strings{Name};
    return std::nullopt;
  }

  std::unique_ptr<RootFinder> indexRoots(ArrayRef<TestRoot> Roots,
                                         const CodeView &) const override {
    auto Finder = std::make_unique<RootsByName>();
    for (auto [Registered, Node] : Roots)
      if (knows(Registered->Kind))
        Finder->Names[Registered->Suite + "." + Registered->Name].push_back(
            Node);
    return Finder;
  }

  /// Groups share a process as long as no unwanted pair comes of it.
  std::vector<Strings> perProcess(const Strings &Names,
                                  const Strings &All) const override {
    std::map<StringRef, Strings> Wanted;
    std::map<StringRef, std::vector<StringRef>> Unwanted;
    for (const std::string &Name : All)
      if (auto [Group, Own] = StringRef(Name).split('.');
          llvm::binary_search(Names, Name))
        Wanted[Group].push_back(Name);
      else
        Unwanted[Group].push_back(Own);

    std::vector<Strings> Parts;
    llvm::StringSet<> Named, Barred;
    for (const auto &[Group, Cases] : Wanted) {
      auto Own = llvm::map_range(
          Cases, [](StringRef Name) { return Name.split('.').second; });
      const std::vector<StringRef> &Others = Unwanted[Group];
      if (Parts.empty() ||
          llvm::any_of(Own, [&](StringRef N) { return Barred.contains(N); }) ||
          llvm::any_of(Others,
                       [&](StringRef N) { return Named.contains(N); })) {
        Parts.emplace_back();
        Named.clear();
        Barred.clear();
      }
      Named.insert(Own.begin(), Own.end());
      Barred.insert(Others.begin(), Others.end());
      llvm::append_range(Parts.back(), Cases);
    }
    for (Strings &Part : Parts)
      llvm::sort(Part);
    return Parts;
  }

  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &) const override {
    Command Result = Run;
    takeCppUTestFilters(Result);
    std::set<std::string> Filters;
    for (StringRef Name : Names) {
      Filters.insert("-sg" + Name.split('.').first.str());
      Filters.insert("-sn" + Name.split('.').second.str());
    }
    llvm::append_range(Result.Words, Filters);
    return Result;
  }

  std::optional<ReportingCommand>
  withReport(const Entry &Via, const Command &Run,
             const std::string &) const override {
    if (Via.JudgedBy != Criterion::ExitStatus)
      return std::nullopt;
    ReportingCommand Result{.Words = Run.Words, .ReadsOutput = true};
    Result.Words.emplace_back("-v");
    return Result;
  }

  CaseReport readReport(const std::string &Prefix) const override {
    static const llvm::Regex Ends(" - ([0-9]+) ms$"),
        Summary("(OK|Errors) \\(.*[0-9]+ tests, [0-9]+ ran, ");
    std::string Output = readText(Prefix + ".out");
    CaseReport Report;
    ReportedCase Own;
    int Failures = 0, Counted = 0;
    for (StringRef Line : llvm::split(Output, '\n')) {
      if (Report.Running.empty()) {
        if (int Count = 0; Summary.match(Line)) {
          Report.IsComplete = true;
          if (!Line.split("Errors (")
                   .second.split(' ')
                   .first.getAsInteger(10, Count))
            Counted += Count;
        }
        if ((Report.Running = caseBegunIn(Line)).empty())
          continue;
        Report.IsComplete = false;
        Own = {Line.starts_with("IGNORE_") ? Verdict::Skipped
                                           : Verdict::Passed};
      }
      if (Line.contains("Failure in TEST(")) {
        Own.Outcome = Verdict::Failed;
        ++Failures;
      }
      if (Own.Outcome == Verdict::Failed)
        Own.Failures += Line.str() + "\n";
      if (llvm::SmallVector<StringRef> Parts; Ends.match(Line, &Parts)) {
        Own.Microseconds = microseconds(Parts[1]) / 1000;
        Report.add(std::exchange(Report.Running, ""), Own);
      }
    }
    // What a case prints can look like its end.
    Report.HasOtherFailure = Counted > Failures;
    Report.FailureStatuses = {1, Counted % 256};
    return Report;
  }

private:
  /// "TEST(Group, Name)" gives "Group.Name".
  static std::string caseBegunIn(StringRef Line) {
    static const llvm::Regex Begins("TEST\\(([^ ,()]+), ([^ ,()]+)\\)");
    llvm::SmallVector<StringRef> Parts;
    return Begins.match(Line, &Parts) && !Line.contains("Failure in ")
               ? (Parts[1] + "." + Parts[2]).str()
               : "";
  }

  /// The names share one line, and `main` may print others.
  static std::optional<Listing> readListing(const Outcome &End,
                                            const std::string &) {
    static const llvm::Regex Name("^[^. ]+\\.[^. ]+$");
    if (!End.succeeded())
      return std::nullopt;
    Listing Names;
    for (StringRef Line : llvm::split(End.Output, '\n'))
      if (auto Words = llvm::split(Line, ' ');
          llvm::all_of(Words, [](StringRef W) { return Name.match(W); }))
        for (StringRef Word : Words)
          Names.emplace(Word);
    return Names.empty() ? std::nullopt : std::optional(Names);
  }

  bool TakesOptions = false;
};

} // namespace

const Framework &cppUTest() {
  static const CppUTest Instance;
  return Instance;
}

} // namespace tia
