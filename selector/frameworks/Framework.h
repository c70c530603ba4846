// All that tia needs from a test framework. Each one is a file in this folder.
#ifndef TIA_SELECTOR_FRAMEWORKS_FRAMEWORK_H
#define TIA_SELECTOR_FRAMEWORKS_FRAMEWORK_H

#include "selector/model/Snapshot.h"
#include "llvm/ADT/StringMap.h"
#include <set>

namespace tia {

/// The run-time names of a program's test cases.
struct Listing : std::set<std::string, std::less<>> {
  using set::set;
  /// The program that gave them ended as it should.
  bool EndedCleanly = false;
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
};

class RootFinder {
public:
  virtual ~RootFinder() = default;
  virtual TestRoots find(StringRef Test) const = 0;
};

enum class Verdict : uint8_t { NotRun, Passed, Skipped, Failed };

struct CaseResult {
  Verdict Outcome = Verdict::NotRun;
  uint64_t Microseconds = 0;
  /// How it failed or why it did not run, where Output does not say.
  std::string Cause;
  /// What it printed. Kept only if it failed.
  std::string Output;
  /// The program's console showed how it ended.
  bool WasPrinted = false;

  bool isBad() const {
    return Outcome == Verdict::Failed || Outcome == Verdict::NotRun;
  }
};

/// By the case's full name.
using CaseResults = std::map<std::string, CaseResult, std::less<>>;

struct CaseRun {
  const Entry &Via;
  /// A part of what Via would run.
  Strings Names;
  /// Called as each case ends, if the program's output shows that.
  std::function<void(StringRef Name)> OnProgress;
  double TimeoutSeconds = 0;
  Launcher Launch;
  /// Names are all that Via would run.
  bool IsComplete = false;
  /// See run/Consoles.h.
  bool TrustsConsole = false;
};

class Framework {
public:
  virtual ~Framework() = default;

  virtual StringRef name() const = 0;
  virtual bool isUsedBy(const Program &Subject) const = 0;
  /// The variables that would shrink a run or redirect its report.
  virtual ArrayRef<StringRef> harmfulVariables() const = 0;
  /// Whether tia sets this option itself, so that users must not.
  virtual bool isReservedOption(StringRef Word) const = 0;

  /// Run without its filter, or nothing if its cases cannot be run apart.
  virtual std::optional<Command> unfiltered(const Command &Run) const = 0;
  virtual Expected<Listing> list(const Command &Unfiltered) const = 0;
  /// The cases that Run would run, or nothing if that cannot be told.
  virtual std::optional<Strings> casesOf(const Command &Run,
                                         const Listing &All) const = 0;

  /// Roots are in link order.
  virtual std::unique_ptr<RootFinder>
  indexRoots(ArrayRef<TestRoot> Roots, const CodeView &Code) const = 0;

  /// Selects at least these cases. Names is one of inBatches.
  virtual Strings filterArguments(const Strings &Names) const = 0;
  /// Run with its filter replaced.
  Command commandFor(const Command &Run, const Strings &Names) const;

  /// Has one result for each name, whatever happens to the program.
  virtual std::vector<CaseResult> run(const CaseRun &Request) const = 0;
};

/// In seconds: `TIA_LIST_TIMEOUT` if it is set, else 60.
double listingTimeout();

/// Splits names so that each part fits into one argument.
std::vector<Strings> inBatches(const Strings &Names);

const Framework &googleTest();
const Framework &catch2Version2();
const Framework &catch2Version3();
const Framework &doctest();
const Framework &boostTest();

ArrayRef<const Framework *> allFrameworks();
/// Null for an unknown or empty name.
const Framework *frameworkNamed(StringRef Name);

/// Whether the program has a registration of a kind from First to Last.
bool registers(const Program &Subject, RegistrationKind First,
               RegistrationKind Last);
/// Whether the program appears to call a framework's function whose name starts
/// so. That a shared library defines one is not enough.
bool mentions(const Program &Subject, StringRef Name);

} // namespace tia

#endif
