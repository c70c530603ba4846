// A case is a test function with all its rows of data. The table of cases is
// the switch that moc writes into `qt_static_metacall`.
#include "selector/frameworks/Common.h"
#include "llvm/ADT/StringExtras.h"
#include <mutex>

namespace tia {
namespace {

/// Removes the names of functions from Run, and gives them.
Strings takeQtFunctions(Command &Run) {
  Strings Functions, Kept = {Run.Words.front()};
  bool IsValue = false;
  for (StringRef Word : ArrayRef(Run.Words).drop_front()) {
    (IsValue || Word.starts_with("-") ? Kept : Functions).emplace_back(Word);
    IsValue = !IsValue && llvm::is_contained(
                              {"-o", "-eventdelay", "-keydelay", "-mousedelay",
                               "-maxwarnings", "-perfcounter", "-minimumvalue",
                               "-minimumtotal", "-iterations", "-median",
                               "-repeat", "-platform", "-style"},
                              Word);
  }
  Run.Words = std::move(Kept);
  return Functions;
}

class QtRoots : public RootFinder {
public:
  QtRoots(StringRef Class, ArrayRef<TestRoot> Roots, const CodeView &Code)
      : Code(Code) {
    for (const TestRoot &Root : Roots)
      if (Root.Registered->Suite == "Qt slot")
        CalledByName.insert(Root.Registered->Name);
    for (StringRef Part : llvm::split(Class, "::"))
      Scope += std::to_string(Part.size()) + Part.str();
    Table = Code.findGlobal(
        "_ZN" + Scope +
        "18qt_static_metacallEP7QObjectN11QMetaObject4CallEiPPv");
  }

  /// A slot of a base class is not found, and so stays in start-up.
  TestRoots find(StringRef Test) const override {
    TestRoots Own;
    for (const std::string &Name : {Test.str(), Test.str() + "_data"}) {
      for (const char *Start : {"_ZN", "_ZNK"})
        if (auto Slot = Code.findGlobal(
                Start + Scope + std::to_string(Name.size()) + Name + "Ev");
            Slot && Table) {
          Own.Nodes.push_back(*Slot);
          if (!CalledByName.contains(Name))
            Own.TableEdges.emplace_back(*Table, *Slot);
        }
      if (Own.Nodes.empty())
        break;
    }
    return Own;
  }

private:
  const CodeView &Code;
  /// Mangled.
  std::string Scope;
  std::optional<NodeId> Table;
  /// These slots stay in start-up.
  llvm::StringSet<> CalledByName;
};

class QtTest : public Framework {
public:
  StringRef name() const override { return "Qt Test"; }

  bool isUsedBy(const Program &Subject) const override {
    return !notesOn(name(), RegistrationKind::RunnerCall, Subject).empty() ||
           !notesOn(name(), RegistrationKind::UnknownCases, Subject).empty();
  }

  std::shared_ptr<const Framework>
  adaptedTo(const Program &Subject) const override {
    auto Own = std::make_shared<QtTest>();
    if (auto Calls = notesOn(name(), RegistrationKind::RunnerCall, Subject);
        Calls.size() == 1 &&
        notesOn(name(), RegistrationKind::UnknownCases, Subject).empty())
      Own->Class = Calls.front()->Name;
    return Own;
  }

  std::string whyRunsWhole() const override {
    return Class.empty() ? "runs whole, since Qt Test can list and filter only "
                           "one test object. Give each test class a program, "
                           "with QTEST_MAIN or one of its variants."
                         : "";
  }

  bool knows(RegistrationKind) const override { return false; }

  std::optional<Command> unfiltered(const Command &Run) const override {
    Command Result = Run;
    takeQtFunctions(Result);
    if (Class.empty() || llvm::any_of(Run.Words, [](StringRef Word) {
          return llvm::is_contained(
              {"-functions", "-datatags", "-help", "--help", "-callgrind"},
              Word);
        }))
      return std::nullopt;
    return Result;
  }

  /// With a filter that casesOf does not understand, the entry is one test.
  Expected<Listing> list(const Command &Run) const override {
    if (Command Rest = Run; !takeQtFunctions(Rest).empty())
      return Listing();
    auto Read = [&](const Outcome &End,
                    const std::string &) -> std::optional<Listing> {
      if (!End.succeeded())
        return std::nullopt;
      Listing Names;
      std::lock_guard Lock(Mutex);
      for (StringRef Line : llvm::split(End.Output, '\n'))
        if (Line.consume_back("()") && !Line.contains(' ')) {
          Names.emplace(Line);
          Positions.try_emplace(Line, Positions.size());
        }
      return Names;
    };
    return listWith(Run, {"-functions"}, Read, /*DropErrorOutput=*/true);
  }

  std::optional<Strings> casesOf(const Command &Run,
                                 const Listing &All) const override {
    Command Rest = Run;
    Strings Functions = takeQtFunctions(Rest);
    if (Functions.empty())
      return Strings(All.begin(), All.end());
    if (Functions.size() == 1 && All.contains(Functions.front()))
      return Functions;
    return std::nullopt;
  }

  std::unique_ptr<RootFinder> indexRoots(ArrayRef<TestRoot> Roots,
                                         const CodeView &Code) const override {
    return std::make_unique<QtRoots>(Class, Roots, Code);
  }

  /// The functions run in the order in which they are named.
  Command narrowed(const Command &Run, const Strings &Names,
                   const std::string &) const override {
    Command Result = Run;
    takeQtFunctions(Result);
    Strings Ordered = Names;
    std::lock_guard Lock(Mutex);
    std::ranges::sort(Ordered, {},
                      [&](StringRef Name) { return Positions.lookup(Name); });
    llvm::append_range(Result.Words, Ordered);
    return Result;
  }

  Expected<Listing> matchedBy(const Command &, const Strings &Names,
                              const std::string &) const override {
    return Listing(Names.begin(), Names.end());
  }

  std::optional<ReportingCommand>
  withReport(const Entry &, const Command &Run,
             const std::string &Prefix) const override {
    ReportingCommand Result{Run.Words};
    bool HasLog = false, IsLog = false;
    for (std::string &Word : llvm::drop_begin(Result.Words)) {
      // The old way to ask for a log allows no second one.
      if (llvm::is_contained({"-txt", "-csv", "-xml", "-lightxml", "-junitxml",
                              "-xunitxml", "-teamcity", "-tap"},
                             StringRef(Word)))
        return std::nullopt;
      if (!std::exchange(IsLog, Word == "-o"))
        continue;
      HasLog = true;
      auto [File, Format] = StringRef(Word).rsplit(',');
      if (Format.empty() || (File != "-" && !Result.CopyTo.empty()))
        return std::nullopt;
      if (File == "-")
        continue;
      Result.CopyTo = File;
      Result.CopyFrom = Prefix + ".own";
      Word = Result.CopyFrom + "," + Format.str();
    }
    if (!HasLog)
      Result.Words.insert(Result.Words.begin() + 1, {"-o", "-,txt"});
    Result.Words.insert(Result.Words.begin() + 1, {"-o", Prefix + ".xml,xml"});
    return Result;
  }

  CaseReport readReport(const std::string &Prefix) const override {
    XmlElement Top = readXml(Prefix + ".xml");
    CaseReport Report{.IsComplete = Top.IsClosed};
    bool SkipsAll = false;
    for (const XmlElement *Function : Top.all("TestFunction")) {
      std::string Name = (*Function)["name"].str();
      bool IsFixture = Name == "initTestCase" || Name == "cleanupTestCase";
      if (!Function->IsClosed) {
        Report.Running = IsFixture ? "" : Name;
        continue;
      }
      ReportedCase Own = readFunction(*Function, Report.FailureStatuses);
      if (!IsFixture)
        Report.add(Name, Own);
      Report.HasOtherFailure |= IsFixture && Own.Outcome == Verdict::Failed;
      SkipsAll |= Name == "initTestCase" && Own.Outcome == Verdict::Skipped;
    }
    if (std::lock_guard Lock(Mutex); SkipsAll)
      for (StringRef Name : Positions.keys())
        Report.add(Name.str(), {Verdict::Skipped});
    return Report;
  }

private:
  /// The exit status counts the failed rows, so each adds one to Statuses.
  static ReportedCase readFunction(const XmlElement &Function,
                                   std::vector<int> &Statuses) {
    ReportedCase Own{Verdict::Skipped};
    if (const XmlElement *Duration = Function.child("Duration"))
      Own.Microseconds = microseconds((*Duration)["msecs"]) / 1000;
    for (const XmlElement *Incident : Function.all("Incident")) {
      StringRef Type = (*Incident)["type"];
      if (Type == "fail" || Type == "xpass") {
        Own.Outcome = Verdict::Failed;
        Own.Failures += ((*Incident)["file"] + ":" + (*Incident)["line"] +
                         ":\n" + describeFailures(*Incident))
                            .str();
        Statuses.push_back(static_cast<int>(Statuses.size()) + 1);
      } else if (Type != "skip" && Own.Outcome == Verdict::Skipped) {
        Own.Outcome = Verdict::Passed;
      }
    }
    return Own;
  }

  /// Of the test object. Empty if the program can only run whole.
  std::string Class;
  /// The order of the functions, as the program has listed them.
  mutable llvm::StringMap<size_t> Positions;
  mutable std::mutex Mutex;
};

} // namespace

const Framework &qtTest() {
  static const QtTest Instance;
  return Instance;
}

} // namespace tia
