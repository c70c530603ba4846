// The inside of selectTests: the present build against one earlier state.
#ifndef TIA_SELECTOR_SELECT_COMPARISON_H
#define TIA_SELECTOR_SELECT_COMPARISON_H

#include "selector/graph/Diff.h"
#include "selector/graph/Walk.h"
#include "selector/select/Selection.h"
#include "selector/select/TraceJudge.h"
#include <set>

namespace tia {

/// What all comparisons of one selection have found.
struct Findings {
  // Several threads may call these at once.
  void addSymbol(SymbolChange Change);
  void addNote(const std::string &Text, size_t Tests = 0);
  void addWholeProgram(const std::string &Path, std::string Why);

  std::set<SymbolChange> Symbols;
  /// Each note, with the number of tests that it concerns, or 0.
  std::map<std::string, size_t> Notes;
  /// The programs that run whole because tia cannot see into them, and why.
  std::map<std::string, std::string> WholePrograms;

private:
  std::mutex Mutex;
};

constexpr llvm::StringLiteral NewTest = "it is new";

/// Why a node counts as changed.
struct Cause {
  /// A clause, such as "parse(int) changed".
  std::string Text;
  /// Set if it selects more than the change itself needs.
  std::string Remedy;
};

/// Several threads may each decide about a program at once. No answer depends
/// on their order.
class Comparison {
public:
  Comparison(const Snapshot &Before, const Snapshot &Now,
             const Settings &Config, const SelectOptions &Options,
             Findings &Found);
  Comparison(const Comparison &) = delete;

  /// Tests are the decisions for Subject's tests, in order.
  void decide(const Program &Subject, llvm::MutableArrayRef<Decision> Tests);
  /// Whether running or loading Subject can give another result than before.
  bool hasChanged(const Program &Subject);
  /// Frees what is kept about a library. It may still be asked about.
  void release(StringRef Library) { Maker.release(Library); }

  const Snapshot &Before;
  const std::vector<ClassifiedFile> Files;

private:
  using Causes = std::map<NodeId, Cause>;
  using Filter = llvm::function_ref<bool(const Program &)>;

  /// Both graphs of a program, and what counts as changed in the present one.
  struct Analysis {
    Graph OldCode, Code;
    Causes All;
    /// The keys of All.
    std::vector<NodeId> Changes;
    std::optional<Walk> Reach;
  };
  /// What made some records.
  struct Origins {
    std::set<StringRef> Compilers;
    std::set<uint32_t> HashVersions;
  };
  /// For each test, why it is about to be selected. A trace may yet clear it.
  using Verdicts = std::vector<std::optional<Cause>>;

  std::unique_ptr<Analysis> analyse(const Program &Old, const Program &Subject,
                                    StartUpView View);
  void walkBack(Analysis &Of) const;
  /// Of has the whole view of start-up, and no causes but those in the code.
  static bool reachesChange(const Analysis &Of);
  bool findWhetherChanged(const Program &Subject);
  /// Whether it is certain, without a graph, that Subject's own code is as it
  /// was.
  bool isUntouched(const Program &Old, const Program &Subject);
  bool mayUseChangedThings(const Program &Subject);
  Origins originsOf(const Program &Subject);
  std::optional<Cause> wholeProgramCause(const Program &Old,
                                         const Program &Subject);
  void addCodeCauses(const Program &Subject, Analysis &Of);
  void addEscapeCauses(const Program &Subject, const Graph &Code,
                       Causes &Result);
  std::optional<Cause> scriptCause(Decision &Test);
  void select(Decision &Test, const Cause &Why);
  void selectAll(llvm::MutableArrayRef<Decision> Tests,
                 const Verdicts &Pending);
  std::vector<Glob> declaredFor(const TestCase &Test) const;
  /// Whether `depends:` gives it `files: []`.
  bool declaresNothing(const TestCase &Test) const;

  // In Walking.cpp.
  void decideByWalk(const Program &Old, const Program &Subject,
                    llvm::MutableArrayRef<Decision> Tests);
  /// Positions are those of the tests for which Changes count.
  void followChains(const Analysis &Of, const Walk &Reach,
                    ArrayRef<NodeId> Changes, ArrayRef<size_t> Positions,
                    llvm::MutableArrayRef<Decision> Tests, Verdicts &Pending);
  void explain(const Graph &Code, ArrayRef<NodeId> Chain, Decision &Test) const;

  // In Tracing.cpp. Of is null for a script.
  struct TracedTest {
    size_t Position;
    Decision *Test;
    std::optional<Cause> *Pending;
    const Trace *Entry;
    /// In the baseline, and now.
    TraceDigest Was, Is;
    /// A declaration leads from it to a change.
    bool IsDeclared;
  };
  bool usesTraces() const;
  /// Bit is the test's in Code.
  void judgeByTrace(const TracedTest &Own, const Analysis *Of,
                    const TracedCode *Code, Spread::Mask Bit);
  void applyTraces(const Program &Old, const Program &Subject,
                   const Analysis *Of, llvm::MutableArrayRef<Decision> Tests,
                   Verdicts &Pending);
  std::optional<Cause> tracedFileCause(const Trace &Entry);
  /// Whether the baseline shows all that Entry used as it was.
  bool canJudge(const Trace &Entry);
  std::optional<Cause> tracedCodeCause(const Analysis &Of,
                                       const TracedCode &Traced,
                                       Spread::Mask Bit, NodeId Root,
                                       Decision &Test) const;

  // In Strategies.cpp: what the strategies other than Symbol add.
  void addFileCauses(const Graph &Code, Causes &Result) const;
  /// What the build graph says, for the changed files that Counts.
  std::optional<Cause>
  buildGraphCause(const Program &Old, const Program &Subject,
                  llvm::function_ref<bool(StringRef)> Counts) const;
  void decideByBuildGraph(const Program &Old, const Program &Subject,
                          llvm::MutableArrayRef<Decision> Tests);
  void decideByName(const Program &Subject, const Graph &Code,
                    llvm::MutableArrayRef<Decision> Tests);
  /// For each changed source, the test files that are named after it.
  const std::map<std::string, Strings> &namesakes();
  void findNamesakes();

  /// Clauses that name the first match, or nothing.
  std::optional<std::string>
  changedFile(llvm::function_ref<bool(const ClassifiedFile &)> Matters) const;
  std::optional<std::string> changedBinary(Filter Matters);

  const Snapshot &Now;
  const Settings &Config;
  const SelectOptions &Options;
  Findings &Found;
  Graphs Maker;
  TraceJudge Then, Today;
  OnceEach<const Program *, bool> Changed;
  OnceEach<const Binary *, Origins> KnownOrigins;
  std::once_flag HasNamesakes;
  std::map<std::string, Strings> Namesakes;
};

} // namespace tia

#endif
