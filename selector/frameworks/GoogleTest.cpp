#include "selector/frameworks/GoogleTestReport.h"
#include "selector/frameworks/GoogleTestRun.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"
#include <cstdlib>
#include <deque>

namespace tia {
namespace {

using enum RegistrationKind;

/// The value of a flag on the command line, or else of its variable.
std::optional<std::string> flagValue(const Command &Run, StringRef Flag) {
  for (StringRef Word : llvm::reverse(Run.Words))
    if (Word.ltrim('-').split('=').first == Flag)
      return Word.contains('=') ? Word.split('=').second.str() : "1";
  if (auto Set = Run.Environment.find(Flag.upper());
      Set != Run.Environment.end())
    return Set->second;
  const char *Inherited = std::getenv(Flag.upper().c_str());
  return Inherited ? std::optional<std::string>(Inherited) : std::nullopt;
}

std::vector<llvm::GlobPattern> compileFilter(StringRef Filter,
                                             std::deque<std::string> &Texts) {
  std::vector<llvm::GlobPattern> Patterns;
  for (StringRef Part : llvm::split(Filter, ':')) {
    std::string &Text = Texts.emplace_back();
    for (char C : Part)
      Text +=
          StringRef("[\\").contains(C) ? std::string{'\\', C} : std::string{C};
    Patterns.push_back(cantFail(llvm::GlobPattern::create(Text)));
  }
  return Patterns;
}

/// A filter has no escapes, so these characters become wildcards.
std::string filterFor(const Strings &Names) {
  std::string Filter;
  for (const std::string &Name : Names) {
    for (char C : Name)
      Filter += StringRef("-:\r\n").contains(C) ? '?' : C;
    Filter += ':';
  }
  Filter.pop_back();
  return Filter;
}

class GoogleTestRoots : public RootFinder {
public:
  GoogleTestRoots(ArrayRef<TestRoot> Roots, const CodeView &Code)
      : Code(Code), ByName(Roots.size()) {
    for (const TestRoot &Root : Roots) {
      const Registration &R = *Root.Registered;
      if (R.Kind > SuiteState)
        continue;
      if (R.Kind == Dynamic && (R.Suite.empty() || R.Name.empty()))
        Computed.push_back(Root);
      else
        ByName[keyOf(R.Kind == Dynamic ? Test : R.Kind, R.Suite, R.Name)]
            .push_back(Root.Node);
      // Each test fails unless it has the fixture of its suite's first test,
      // even when a filter leaves that one out.
      if (R.Kind == Test && !Fixtures.contains(R.Suite))
        if (Hash Fixture = Code.lastMention(Root.Node, Trait::TypeId))
          Fixtures[R.Suite] = Fixture;
    }
  }

  TestRoots find(StringRef Full) const override {
    auto [Suite, Name] = Full.rsplit('.');
    TestRoots Result{{}, Fixtures.lookup(Suite)};
    auto Add = [&](RegistrationKind Kind, StringRef S, StringRef N) {
      if (auto Found = ByName.find(keyOf(Kind, S, N)); Found != ByName.end())
        llvm::append_range(Result.Nodes, Found->second);
    };
    Add(Test, Suite, Name);
    auto [First, Rest] = Suite.split('/');
    if (Name.contains('/')) {
      // `[Prefix/]Suite.Name/Index`
      StringRef Own = Rest.empty() ? First : Rest;
      Add(ValuePattern, Own, Name.split('/').first);
      Add(ValueInstance, Own, Rest.empty() ? "" : First);
    } else if (!Rest.empty()) {
      // `[Prefix/]Suite/Type.Name`, where a type's name may hold anything.
      Add(TypedTest, First, Name);
      for (auto [Own, Prefix] : {std::pair(First, StringRef()),
                                 std::pair(Rest.split('/').first, First)}) {
        size_t Start = Result.Nodes.size();
        Add(TypeInstance, Own, Prefix);
        std::vector<NodeId> Instances =
            ArrayRef(Result.Nodes).drop_front(Start).vec();
        Add(TypePattern, Own, Name);
        if (!Instances.empty())
          llvm::erase_if(Result.Nodes, [&](NodeId Id) {
            return isBodyOfOthers(Id, Instances);
          });
        Add(SuiteState, Own, "");
      }
    }
    if (Result.Nodes.empty())
      for (const TestRoot &Root : Computed)
        if (Full.starts_with(Root.Registered->Suite) &&
            Full.ends_with(Root.Registered->Name))
          Result.Nodes.push_back(Root.Node);
    return Result;
  }

private:
  static Hash keyOf(RegistrationKind Kind, StringRef Suite, StringRef Name) {
    llvm::SmallString<128> Full = {Suite, ".", Name};
    return (hashOf(Full) + static_cast<Hash>(Kind)) >> 1;
  }

  /// A `TYPED_TEST_P` has a body for each type of each instantiation. An
  /// instantiation leads to the vtables of its own.
  bool isBodyOfOthers(NodeId Id, ArrayRef<NodeId> Instances) const {
    StringRef Body = Code.nameIf(Id, Trait::TestBody);
    if (Body.empty())
      return false;
    StringRef Class = Body.drop_front(2).drop_back(strlen("8TestBodyEv"));
    std::optional<NodeId> Table =
        Code.findBeside(Id, ("_ZTV" + Class + "E").str());
    return Table && llvm::none_of(Instances, [&](NodeId Instance) {
             return Code.reaches(Instance, *Table);
           });
  }

  const CodeView &Code;
  /// By keyOf. A collision would only give a test more roots.
  llvm::DenseMap<Hash, llvm::SmallVector<NodeId, 2>> ByName;
  /// `RegisterTest` calls with a name that is not a literal.
  std::vector<TestRoot> Computed;
  llvm::StringMap<Hash> Fixtures;
};

class GoogleTest : public Framework {
public:
  StringRef name() const override { return "GoogleTest"; }

  bool isUsedBy(const Program &Subject) const override {
    return registers(Subject, Test, SuiteState) ||
           mentions(Subject, "_ZN7testing8UnitTest3RunEv");
  }

  ArrayRef<StringRef> harmfulVariables() const override {
    static constexpr StringRef Names[] = {
        "GTEST_FILTER",      "TESTBRIDGE_TEST_ONLY", "GTEST_TOTAL_SHARDS",
        "GTEST_SHARD_INDEX", "GTEST_OUTPUT",         "XML_OUTPUT_FILE"};
    return Names;
  }

  bool isReservedOption(StringRef Word) const override {
    return Word.starts_with("-") &&
           llvm::is_contained({"gtest_filter", "gtest_output", "gtest_flagfile",
                               "gtest_list_tests"},
                              Word.ltrim('-').split('=').first);
  }

  std::optional<Command> unfiltered(const Command &Run) const override {
    for (StringRef Flag : {"gtest_total_shards", "gtest_flagfile",
                           "gtest_list_tests", "testbridge_test_only"})
      if (flagValue(Run, Flag))
        return std::nullopt;
    Command Result = Run;
    Result.Environment["GTEST_FILTER"] = std::nullopt;
    llvm::erase_if(Result.Words,
                   [&](StringRef W) { return isReservedOption(W); });
    return Result;
  }

  Expected<Listing> list(const Command &Unfiltered) const override {
    auto Scratch = ScratchFolder::create();
    if (!Scratch)
      return Scratch.takeError();
    std::string File = (*Scratch)->Path + "/list.json";
    Command List = Unfiltered;
    List.Words.insert(List.Words.end(),
                      {"--gtest_list_tests", "--gtest_output=json:" + File});
    Expected<Outcome> Result =
        runProcess(List, {.TimeoutSeconds = listingTimeout(),
                          .OnOutput = [](StringRef) {}});
    if (!Result)
      return Result.takeError();
    std::optional<CaseResults> Cases = readGoogleTestReport(File);
    if (!Cases)
      return failure("it " + Result->describe() +
                     " without a complete answer to --gtest_list_tests");
    auto Names = llvm::make_first_range(*Cases);
    Listing All(Names.begin(), Names.end());
    All.EndedCleanly = Result->succeeded();
    return All;
  }

  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    std::string Filter = flagValue(Run, "gtest_filter").value_or("*");
    bool RunsDisabled = !llvm::is_contained(
        {"", "0", "f", "F"},
        StringRef(flagValue(Run, "gtest_also_run_disabled_tests").value_or("0"))
            .take_front());
    auto IsEnabled = [&](StringRef Name) {
      return RunsDisabled ||
             !(Name.starts_with("DISABLED_") || Name.contains(".DISABLED_") ||
               Name.contains("/DISABLED_"));
    };
    // gtest_discover_tests makes an entry like this for each case.
    if (Filter.find_first_of("*?:-") == std::string::npos)
      return All.contains(Filter) && IsEnabled(Filter) ? Strings{Filter}
                                                       : Strings{};

    auto [Included, Excluded] = StringRef(Filter).split('-');
    std::deque<std::string> Texts;
    auto Include = compileFilter(Included.empty() ? "*" : Included, Texts);
    auto Exclude = compileFilter(Excluded, Texts);
    Strings Names;
    for (const std::string &Name : All) {
      auto Matches = [&](const llvm::GlobPattern &P) { return P.match(Name); };
      if (IsEnabled(Name) && llvm::any_of(Include, Matches) &&
          llvm::none_of(Exclude, Matches))
        Names.push_back(Name);
    }
    return Names;
  }

  std::unique_ptr<RootFinder> indexRoots(ArrayRef<TestRoot> Roots,
                                         const CodeView &Code) const override {
    return std::make_unique<GoogleTestRoots>(Roots, Code);
  }

  Strings filterArguments(const Strings &Names) const override {
    return {"--gtest_filter=" + filterFor(Names)};
  }

  std::vector<CaseResult> run(const CaseRun &Request) const override {
    const Command &Own = Request.Via.Run;
    return runGoogleTest(Request, unfiltered(Own).value_or(Own),
                         flagValue(Own, "gtest_filter").value_or("*"));
  }
};

} // namespace

const Framework &googleTest() {
  static const GoogleTest Instance;
  return Instance;
}

} // namespace tia
