#include "indexer/build/Files.h"
#include "indexer/build/Parallel.h"
#include "selector/frameworks/Framework.h"
#include "selector/run/Transcript.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"
#include <chrono>
#include <cstdlib>

namespace tia {
namespace {

namespace json = llvm::json;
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

/// Where `char` is signed, GoogleTest writes each byte of UTF-8 as a character
/// of its own.
std::string bytesOf(StringRef Text) {
  std::wstring Wide;
  if (llvm::isASCII(Text) || !llvm::ConvertUTF8toWide(Text, Wide) ||
      llvm::any_of(Wide, [](wchar_t C) { return C > 0xff; }) ||
      std::is_unsigned_v<char>)
    return Text.str();
  return {Wide.begin(), Wide.end()};
}

using Report = std::map<std::string, CaseResult>;

CaseResult resultOf(const json::Object &Case) {
  CaseResult Result;
  double Seconds = 0;
  if (llvm::to_float(Case.getString("time").value_or("").rtrim('s'), Seconds))
    Result.Microseconds = static_cast<uint64_t>(std::max(Seconds, 0.0) * 1e6);
  // After an environment skips or fails, cases that never began read as run.
  StringRef Began = Case.getString("timestamp").value_or("");
  if (Case.get("failures"))
    Result.Outcome = Verdict::Failed;
  else if (Case.getString("status") != "RUN" || Began.starts_with("19"))
    Result.Outcome = Verdict::NotRun;
  else if (Case.getString("result") == "SKIPPED")
    Result.Outcome = Verdict::Skipped;
  else
    Result.Outcome = Verdict::Passed;
  return Result;
}

/// Nothing unless the file is complete.
std::optional<Report> readReport(StringRef Path) {
  std::string Text = readText(Path);
  if (!json::isUTF8(Text))
    Text = json::fixUTF8(Text);
  std::optional<OuterJson> Top = parseOuterJson(Text);
  if (!Top || !Top->Fields.getArray("testsuites"))
    return std::nullopt;
  struct Reported {
    std::string Suite;
    StringRef Json;
    std::string Name;
    std::optional<CaseResult> Result;
  };
  std::vector<Reported> All;
  for (StringRef Item : Top->Inner) {
    std::optional<OuterJson> Suite = parseOuterJson(Item);
    if (!Suite || !Suite->Fields.getArray("testsuite"))
      return std::nullopt;
    for (StringRef Member : Suite->Inner)
      All.push_back(
          {Suite->Fields.getString("name").value_or("").str(), Member});
  }
  constexpr size_t WorthAThread = 256;
  inParallel(All.size(), All.size() / WorthAThread, [&](size_t I) {
    std::optional<OuterJson> Case = parseOuterJson(All[I].Json);
    if (!Case)
      return;
    All[I].Result = resultOf(Case->Fields);
    // A failure outside any case is reported under an empty name.
    if (StringRef Short = Case->Fields.getString("name").value_or("");
        !Short.empty())
      All[I].Name = bytesOf((All[I].Suite + "." + Short).str());
  });
  Report Cases;
  for (Reported &Own : All) {
    if (!Own.Result)
      return std::nullopt;
    if (Own.Name.empty())
      continue;
    // Two namespaces may each have a test of one name.
    if (auto [Known, IsNew] =
            Cases.try_emplace(std::move(Own.Name), *Own.Result);
        !IsNew && Own.Result->Outcome == Verdict::Failed)
      Known->second = *Own.Result;
  }
  return Cases;
}

/// Follows `[ RUN      ] A.B` and `[       OK ] A.B (0 ms)`. The report decides
/// if there is one; after a crash, this is all that is left.
class Console {
public:
  explicit Console(const CaseRun &Request) : Request(Request) {}

  void add(StringRef Chunk) {
    All.add(Chunk);
    for (; Chunk.contains('\n'); Chunk = Chunk.split('\n').second) {
      Line += Chunk.split('\n').first;
      addLine(std::exchange(Line, ""));
    }
    Line += Chunk;
    if (Line.size() > Transcript::Limit)
      Current.add(std::exchange(Line, ""));
  }

  std::string unfinishedOutput() const { return Current.text() + Line; }

  Report Ended;
  /// The case that has begun and not ended.
  std::string Running;
  Transcript All;

private:
  void addLine(StringRef Text) {
    if (StringRef Name = Text.split("[ RUN      ] ").second;
        !Name.empty() && Running.empty()) {
      Running = Name;
      Current = {};
      Began = std::chrono::steady_clock::now();
      return;
    }
    for (auto [Mark, Outcome] : {std::pair("[       OK ] ", Verdict::Passed),
                                 std::pair("[  SKIPPED ] ", Verdict::Skipped),
                                 std::pair("[  FAILED  ] ", Verdict::Failed)})
      if (!Running.empty() && Text.split(Mark).second.starts_with(Running))
        return end(Outcome);
    Current.add(Text);
    Current.add("\n");
  }

  void end(Verdict Outcome) {
    CaseResult &Result = Ended[Running];
    Result.Microseconds +=
        std::chrono::duration_cast<std::chrono::microseconds>(
            std::chrono::steady_clock::now() - Began)
            .count();
    if (Result.Outcome != Verdict::Failed)
      Result.Outcome = Outcome;
    if (Outcome == Verdict::Failed)
      Result.Output = Current.text();
    Request.OnProgress(std::exchange(Running, ""));
  }

  const CaseRun &Request;
  std::string Line;
  Transcript Current;
  std::chrono::steady_clock::time_point Began;
};

class GoogleTestRoots : public RootFinder {
public:
  GoogleTestRoots(ArrayRef<TestRoot> Roots, const Graph &Code)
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
        Code.forEachEdge(Root.Node, [&](NodeId Edge, bool) {
          if (const Part &P = Code.firstPart(Edge); P.Named.has(Trait::TypeId))
            Fixtures[R.Suite] = P.Key;
        });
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
    Node Body = Code[Id];
    if (!Body.Named.has(Trait::TestBody))
      return false;
    StringRef Class =
        Body.name().drop_front(2).drop_back(strlen("8TestBodyEv"));
    NodeId Table = Code.find(nodeKey(NodeKind::Symbol,
                                     hashOf(("_ZTV" + Class + "E").str()),
                                     Body.IsLocal ? Body.Scope : 0));
    return Table != NoIndex && llvm::none_of(Instances, [&](NodeId Instance) {
             auto [Known, IsNew] = Reached.try_emplace(Instance, Code.size());
             if (IsNew)
               Code.extend(Instance, Known->second);
             return Known->second[Table];
           });
  }

  const Graph &Code;
  mutable std::map<NodeId, std::vector<bool>> Reached;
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
    std::optional<Report> Cases = readReport(File);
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
                                         const Graph &Code) const override {
    return std::make_unique<GoogleTestRoots>(Roots, Code);
  }

  Strings filterArguments(const Strings &Names) const override {
    return {"--gtest_filter=" + filterFor(Names)};
  }

  std::vector<CaseResult> run(const CaseRun &Request) const override {
    // A case that ends the process takes the later ones with it, so those get
    // another process.
    Report Results;
    for (Strings Left = Request.Names; !Left.empty();) {
      runOnce(Request, Left, Results);
      llvm::erase_if(Left,
                     [&](const std::string &N) { return Results.contains(N); });
    }
    std::vector<CaseResult> InOrder;
    InOrder.reserve(Request.Names.size());
    for (const std::string &Name : Request.Names)
      InOrder.push_back(Results[Name]);
    return InOrder;
  }

private:
  Expected<Outcome> start(const CaseRun &Request, const Strings &Names,
                          StringRef Folder, Console &Out) const {
    std::string Filter = filterArguments(Names).front();
    // A long filter takes time to apply.
    if (Request.IsComplete && Names.size() == Request.Names.size())
      Filter = "--gtest_filter=" +
               flagValue(Request.Via.Run, "gtest_filter").value_or("*");
    // One argument holds only a few thousand names.
    if (std::string Flags = (Folder + "/flags").str(); Names.size() > 1) {
      if (Error Failed = writeAtomically(Flags, Filter + "\n"))
        return Failed;
      Filter = "--gtest_flagfile=" + Flags;
    }
    Command Run = unfiltered(Request.Via.Run).value_or(Request.Via.Run);
    Run.Words.insert(
        Run.Words.end(),
        {Filter, "--gtest_color=no",
         ("--gtest_output=json:" + Folder + "/report.json").str()});
    return Request.Launch(
        Run, {.TimeoutSeconds = Request.TimeoutSeconds,
              .OnOutput = [&](StringRef Chunk) { Out.add(Chunk); }});
  }

  /// Adds a result for at least one of Names.
  void runOnce(const CaseRun &Request, const Strings &Names,
               Report &Results) const {
    Console Out(Request);
    auto Scratch = ScratchFolder::create();
    Expected<Outcome> Exit = Scratch
                                 ? start(Request, Names, (*Scratch)->Path, Out)
                                 : Scratch.takeError();
    if (!Exit) {
      std::string Cause = toString(Exit.takeError());
      for (const std::string &Name : Names)
        Results[Name] = {Verdict::NotRun, 0, Cause};
      return;
    }

    std::optional<Report> Written =
        readReport((*Scratch)->Path + "/report.json");
    bool CaseEndedProcess = !Written && llvm::is_contained(Names, Out.Running);
    bool AnyFailed = false;
    for (const std::string &Name : Names) {
      CaseResult Result = Out.Ended[Name];
      if (Written) {
        // The report knows only the last round of --gtest_repeat.
        const CaseResult &Reported = (*Written)[Name];
        if (Result.Outcome != Verdict::Failed)
          Result.Outcome = Reported.Outcome;
        Result.Microseconds =
            std::max(Result.Microseconds, Reported.Microseconds);
      } else if (Name == Out.Running) {
        Result = {Verdict::Failed, 0,
                  "the program " + Exit->describe() + " during this test",
                  Out.unfinishedOutput()};
      }
      if (Result.Outcome == Verdict::NotRun && CaseEndedProcess &&
          !Exit->TimedOut)
        continue;
      if (Result.Outcome == Verdict::NotRun)
        Result.Cause =
            "the program " + Exit->describe() + " without running it";
      else if (Result.Outcome == Verdict::Failed && Result.Output.empty() &&
               Written)
        Result.Output = Out.All.text();
      AnyFailed |= Result.Outcome == Verdict::Failed;
      Results[Name] = std::move(Result);
    }

    // A leak check, an exit handler or a suite's set-up can fail the program
    // although every case passed. Any of them may be the cause.
    std::string Cause = entryFailure(Request.Via, Out.All.text());
    if (Cause.empty() && !CaseEndedProcess &&
        (!Written || Exit->Signal || Exit->ExitCode > (AnyFailed ? 1 : 0)))
      Cause = "the program " + Exit->describe() +
              (Written || !Exit->succeeded() ? " although this test passed"
                                             : " without a report");
    std::string Output = Out.All.text();
    if (!Cause.empty())
      for (const std::string &Name : Names)
        if (auto Own = Results.find(Name);
            Own != Results.end() && Own->second.Outcome != Verdict::Failed) {
          if (Own->second.Outcome != Verdict::NotRun)
            Own->second = {Verdict::Failed, Own->second.Microseconds, Cause};
          Own->second.Output = std::exchange(Output, "");
        }
  }
};

} // namespace

const Framework &googleTest() {
  static const GoogleTest Instance;
  return Instance;
}

} // namespace tia
