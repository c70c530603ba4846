// All that tia needs from a test framework. Each one is a file in this folder.
#ifndef TIA_SELECTOR_FRAMEWORKS_FRAMEWORK_H
#define TIA_SELECTOR_FRAMEWORKS_FRAMEWORK_H

#include "selector/model/Layout.h"
#include "selector/model/Settings.h"
#include "llvm/ADT/StringSet.h"
#include <set>

namespace tia {

/// The run-time names of a program's test cases.
struct Listing : std::set<std::string, std::less<>> {
  using set::set;
  /// The program that gave them ended as it should.
  bool EndedCleanly = false;
  /// In lower case, the names that only the case of a letter tells apart.
  llvm::StringSet<> Homonyms;
  /// By case, the cases that the framework runs first because it needs them.
  std::map<std::string, Strings> Prerequisites;
};

/// A node of a program's graph.
using NodeId = uint32_t;

/// What a framework may ask about the code of a program.
class CodeView {
public:
  virtual ~CodeView() = default;

  /// The mangled name of a node, if the name has this trait. Else empty.
  virtual StringRef nameIf(NodeId Id, Trait Wanted) const = 0;
  /// Identifies the last symbol with this trait that a node mentions. 0 if
  /// there is none.
  virtual Hash lastMention(NodeId Id, Trait Wanted) const = 0;
  /// The symbol that has this name, and the same scope as Neighbour.
  virtual std::optional<NodeId> findBeside(NodeId Neighbour,
                                           StringRef Name) const = 0;
  virtual bool reaches(NodeId From, NodeId To) const = 0;
  /// The global symbol with this mangled name, if a record defines it.
  virtual std::optional<NodeId> findGlobal(StringRef Name) const = 0;
  /// The functions with a name such as "ns::parse", local ones too.
  virtual ArrayRef<NodeId> functionsNamed(StringRef Name) const = 0;
  /// The symbols that mention a node.
  virtual std::vector<NodeId> usersOf(NodeId Id) const = 0;
};

struct TestRoot {
  const Registration *Registered = nullptr;
  NodeId Node = 0;
};

struct TestRoots {
  /// Empty if the test is unknown.
  std::vector<NodeId> Nodes;
  /// What else about the program decides the test's outcome.
  Hash Context = 0;
  /// The edges from a table of cases to Nodes. The runner follows them only for
  /// this test.
  std::vector<std::pair<NodeId, NodeId>> TableEdges;
};

class RootFinder {
public:
  virtual ~RootFinder() = default;
  virtual TestRoots find(StringRef Test) const = 0;
};

enum class Verdict : uint8_t { NotRun, Passed, Skipped, Failed };

struct ReportedCase {
  Verdict Outcome = Verdict::NotRun;
  uint64_t Microseconds = 0;
  /// Its failed checks, for people.
  std::string Failures;
};

/// What one process wrote about its cases.
struct CaseReport {
  /// Those that ended, by their full names.
  std::map<std::string, ReportedCase, std::less<>> Cases;
  /// False if the process ended before the framework did.
  bool IsComplete = false;
  /// The framework caught a crash, and may have left out the cases after it.
  bool GaveUp = false;
  /// Something failed outside the cases, such as a suite's teardown.
  bool HasOtherFailure = false;
  /// The case that began and did not end, if the report shows that.
  std::string Running;
  /// The exit statuses that say no more than that these cases failed.
  std::vector<int> FailureStatuses;
  /// The project's own code decides which of the listed cases run, and what the
  /// exit status is.
  bool HasOwnMain = false;
  /// Each case had a process of its own, and Failures holds what it printed.
  bool RanCasesAlone = false;

  /// Several cases may have one name. Then the worst verdict counts.
  void add(const std::string &Name, const ReportedCase &Result);
};

/// A command that leaves a report for tia.
struct ReportingCommand {
  Strings Words;
  /// The entry wants that report itself, under this name.
  std::string CopyFrom, CopyTo;
  /// If the name is taken, the copy gets a number.
  bool KeepsOlderCopies = false;
  /// The report covers only the last of several rounds.
  bool IsPartial = false;
  /// As NAME=VALUE.
  Strings Environment;
  /// The report is its standard output, which is kept in PREFIX.out.
  bool ReadsOutput = false;
};

class Framework {
public:
  virtual ~Framework() = default;

  virtual StringRef name() const = 0;
  virtual bool isUsedBy(const Program &Subject) const = 0;
  /// A copy that knows the program's records, if the framework needs them.
  virtual std::shared_ptr<const Framework> adaptedTo(const Program &) const {
    return nullptr;
  }
  /// Why the program that it is adapted to can only run whole, and how to turn
  /// filtering on, in sentences that follow the program's name. Else empty.
  virtual std::string whyRunsWhole() const { return ""; }
  /// The cases of a program that runs whole, if its records show them all.
  virtual Strings casesWithin() const { return {}; }
  /// Whether indexRoots understands such a registration.
  virtual bool knows(RegistrationKind Kind) const {
    return Kind <= RegistrationKind::Bookkeeping;
  }
  /// Whether the program starts itself again to run a case.
  virtual bool restartsItself() const { return false; }
  /// Whether it opens the program and its libraries to find the cases.
  virtual bool readsOwnBinaries() const { return false; }
  /// Set if each case always has a process of its own, whose exit status is its
  /// verdict. It is the status of a skip, or 0 if there is none.
  virtual std::optional<uint32_t> statusOfSoloSkip() const {
    return std::nullopt;
  }
  /// The variables that would shrink a run or redirect its report.
  virtual ArrayRef<StringRef> harmfulVariables() const { return {}; }
  /// Whether tia sets this option itself, so that users must not.
  virtual bool isReservedOption(StringRef) const { return false; }

  /// Run without its filter and its reports, or nothing if its cases cannot be
  /// run apart. The functions below take only commands for which it has a
  /// value.
  virtual std::optional<Command> unfiltered(const Command &Run) const = 0;
  /// Asks the program which cases Run would run.
  virtual Expected<Listing> list(const Command &Run) const = 0;
  /// The same without asking, where that is plain from the listing of its
  /// unfiltered command: it has no filter, or names one case.
  virtual std::optional<Strings> casesOf(const Command &Run,
                                         const Listing &All) const = 0;
  /// Roots are in link order.
  virtual std::unique_ptr<RootFinder>
  indexRoots(ArrayRef<TestRoot> Roots, const CodeView &Code) const = 0;

  /// Splits Names so that one filter can express each part. All are the cases
  /// of the entry. Both are sorted.
  virtual std::vector<Strings> perProcess(const Strings &Names,
                                          const Strings & /*All*/) const {
    return {Names};
  }
  /// Run with a filter for Names, a part from perProcess, in place of its own.
  /// A filter may match more or less than it is meant to, so check it with
  /// matchedBy. A long one may go into a file whose path starts with Prefix,
  /// unless that is empty. It may set harmfulVariables.
  virtual Command narrowed(const Command &Run, const Strings &Names,
                           const std::string &Prefix) const = 0;
  /// The cases that the narrowed command would run.
  virtual Expected<Listing> matchedBy(const Command &Run, const Strings &Names,
                                      const std::string &Prefix) const {
    return list(narrowed(Run, Names, Prefix));
  }

  /// Via's command Run, made to report into files whose paths start with
  /// Prefix. Nothing if that would cost the entry a report of its own, or
  /// change output that its runner judges.
  virtual std::optional<ReportingCommand>
  withReport(const Entry &Via, const Command &Run,
             const std::string &Prefix) const = 0;
  virtual CaseReport readReport(const std::string &Prefix) const = 0;
  /// The case that is running once the program has printed Line, if its output
  /// shows that. It serves to name a case, and never to judge one.
  virtual StringRef caseRunningAfter(StringRef /*Line*/,
                                     StringRef /*Running*/) const {
    return "";
  }
};

/// Splits names so that each part fits into one argument.
std::vector<Strings> inBatches(const Strings &Names);

const Framework &googleTest();
const Framework &catch2Version2();
const Framework &catch2Version3();
const Framework &doctest();
const Framework &boostTest();
const Framework &cppUTest();
const Framework &qtTest();
const Framework &checkFramework();
const Framework &criterion();
const Framework &cmocka();
const Framework &unity();
std::shared_ptr<const Framework> homeMadeRunner(const DeclaredRunner &Declared);

ArrayRef<const Framework *> allFrameworks();
/// Null for an unknown or empty name.
const Framework *frameworkNamed(StringRef Name);
/// The one that Subject.Framework names, adapted to it. Null if there is none.
std::shared_ptr<const Framework> frameworkOf(const Program &Subject,
                                             const Settings &Config);
/// Sets Subject.Framework and Subject.Cases, once its binaries are read.
void assignFramework(Program &Subject, const Settings &Config,
                     const Layout &Places);

/// Whether the program has a registration of a kind from First to Last.
bool registers(const Program &Subject, RegistrationKind First,
               RegistrationKind Last);
/// Whether the program appears to call a framework's function whose name starts
/// so. That a shared library defines one is not enough.
bool mentions(const Program &Subject, StringRef Name);

} // namespace tia

#endif
