#include "selector/frameworks/Common.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <cstdlib>

namespace tia {
namespace {

using enum RegistrationKind;

bool isFlag(StringRef Word, StringRef Flag) {
  return Word.starts_with("-") && Word.ltrim('-').split('=').first == Flag;
}

/// The value of a flag on the command line, or else of its variable.
std::optional<std::string> flagValue(const Command &Run, StringRef Flag) {
  for (StringRef Word : llvm::reverse(Run.Words))
    if (isFlag(Word, Flag))
      return Word.contains('=') ? Word.split('=').second.str() : "1";
  if (auto Set = Run.Environment.find(Flag.upper());
      Set != Run.Environment.end())
    return Set->second;
  const char *Inherited = std::getenv(Flag.upper().c_str());
  return Inherited ? std::optional<std::string>(Inherited) : std::nullopt;
}

/// Calls Visit with the full name of each case. That is empty for a failure
/// outside the cases.
void forEachGoogleCase(const XmlElement &Top, auto Visit) {
  for (const XmlElement &Suite : Top.Children)
    for (const XmlElement *Case : Suite.all("testcase"))
      Visit((*Case)["name"].empty()
                ? std::string()
                : (Suite["name"] + "." + (*Case)["name"]).str(),
            *Case);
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

  Expected<Listing> list(const Command &Run) const override {
    bool RunsDisabled = !llvm::is_contained(
        {"", "0", "f", "F"},
        StringRef(flagValue(Run, "gtest_also_run_disabled_tests").value_or("0"))
            .take_front());
    auto Read = [&](const Outcome &,
                    const std::string &File) -> std::optional<Listing> {
      XmlElement Top = readXml(File);
      if (!Top.IsClosed)
        return std::nullopt;
      Listing Names;
      forEachGoogleCase(Top, [&](StringRef Name, const XmlElement &) {
        if (RunsDisabled ||
            !(Name.starts_with("DISABLED_") || Name.contains(".DISABLED_") ||
              Name.contains("/DISABLED_")))
          Names.emplace(Name);
      });
      return Names;
    };
    return listWith(Run, {"--gtest_list_tests", "--gtest_output=xml:@FILE@"},
                    Read);
  }

  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    // Without a filter, the default that `main` may have set applies.
    std::optional<std::string> Filter = flagValue(Run, "gtest_filter");
    if (!Filter)
      return Strings(All.begin(), All.end());
    // gtest_discover_tests makes an entry like this for each case.
    if (Filter->find_first_of("*?:-") == std::string::npos &&
        All.contains(*Filter))
      return Strings{*Filter};
    return std::nullopt;
  }

  std::unique_ptr<RootFinder> indexRoots(ArrayRef<TestRoot> Roots,
                                         const CodeView &Code) const override {
    return std::make_unique<GoogleTestRoots>(Roots, Code);
  }

  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &Prefix) const override {
    Command Result = Run;
    llvm::erase_if(Result.Words,
                   [](StringRef W) { return isFlag(W, "gtest_filter"); });
    std::string Flag = "--gtest_filter=" + filterFor(Names);
    if (std::string File = Prefix + ".flags";
        !Prefix.empty() && inBatches(Names).size() > 1 &&
        !llvm::errorToBool(writeAtomically(File, Flag + "\n")))
      Flag = "--gtest_flagfile=" + File;
    Result.Words.push_back(std::move(Flag));
    return Result;
  }

  std::optional<ReportingCommand>
  withReport(const Entry &, const Command &Run,
             const std::string &Prefix) const override {
    ReportingCommand Result{Run.Words};
    Result.Words.push_back("--gtest_output=xml:" + Prefix + ".xml");
    Result.IsPartial = flagValue(Run, "gtest_repeat").value_or("1") != "1";
    std::string Own = flagValue(Run, "gtest_output").value_or("");
    if (auto Set = Run.Environment.find("XML_OUTPUT_FILE");
        Own.empty() && Set != Run.Environment.end() && Set->second)
      Own = "xml:" + *Set->second;
    if (Own.empty())
      return Result;
    auto [Format, Path] = StringRef(Own).split(':');
    if (Format != "xml")
      return std::nullopt;
    Result.CopyFrom = Prefix + ".xml";
    Result.CopyTo = Path.empty() ? "test_detail.xml" : Path;
    if ((Result.KeepsOlderCopies = Path.ends_with("/")))
      Result.CopyTo += llvm::sys::path::filename(Run.Words[0]).str() + ".xml";
    return Result;
  }

  CaseReport readReport(const std::string &Prefix) const override {
    XmlElement Top = readXml(Prefix + ".xml");
    CaseReport Report{.IsComplete = Top.IsClosed, .FailureStatuses = {1}};
    Strings NeverBegan;
    forEachGoogleCase(Top, [&](const std::string &Name,
                               const XmlElement &Case) {
      ReportedCase Result{Verdict::Passed, microseconds(Case["time"])};
      for (const XmlElement *Failure : Case.all("failure")) {
        Result.Outcome = Verdict::Failed;
        Result.Failures += Failure->Text + "\n";
      }
      if (Result.Outcome != Verdict::Failed && Case["result"] == "skipped")
        Result.Outcome = Verdict::Skipped;
      if (Name.empty())
        Report.HasOtherFailure |= Result.Outcome == Verdict::Failed;
      // After an environment skips or fails, all cases read as run in 1970.
      else if (Result.Outcome != Verdict::Failed && Case["status"] == "run" &&
               Case["timestamp"].starts_with("19"))
        NeverBegan.push_back(Name);
      else if (Case["status"] == "run")
        Report.add(Name, Result);
    });
    if (!Report.HasOtherFailure && Top["failures"] == "0")
      for (const std::string &Name : NeverBegan)
        Report.add(Name, {Verdict::Skipped});
    return Report;
  }

  StringRef caseRunningAfter(StringRef Line, StringRef Running) const override {
    if (StringRef Name = Line.split("[ RUN      ] ").second;
        !Name.empty() && Running.empty()) {
      Name.consume_front("\x1b[m");
      return Name;
    }
    for (StringRef Mark : {"[       OK ] ", "[  SKIPPED ] ", "[  FAILED  ] "})
      if (Line.split(Mark).second.contains(Running))
        return "";
    return Running;
  }
};

} // namespace

const Framework &googleTest() {
  static const GoogleTest Instance;
  return Instance;
}

} // namespace tia
