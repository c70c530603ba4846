// The inside of selectTests: the present build against one earlier state.
#ifndef TIA_SELECTOR_COMPARISON_H
#define TIA_SELECTOR_COMPARISON_H

#include "selector/Selection.h"
#include "selector/graph/Diff.h"
#include <set>

namespace tia {

/// What all comparisons of one selection have found.
struct Findings {
  std::set<SymbolChange> Symbols;
  /// Each note, with the number of tests that it concerns, or 0.
  std::map<std::string, size_t> Notes;
  /// The programs that run whole because tia cannot see into them, and why.
  std::map<std::string, std::string> WholePrograms;
};

constexpr llvm::StringLiteral NewTest = "it is new";

/// Why a node counts as changed.
struct Cause {
  /// A clause, such as "parse(int) changed".
  std::string Text;
  /// Set if it selects more than the change itself needs.
  std::string Remedy;
};

class Comparison {
public:
  Comparison(const Snapshot &Before, const Snapshot &Now,
             const Settings &Config, const SelectOptions &Options,
             Findings &Found);

  /// Tests are the decisions for Subject's tests, in order.
  void decide(const Program &Subject, llvm::MutableArrayRef<Decision> Tests);
  /// Whether running or loading Subject can give another result than before.
  bool hasChanged(const Program &Subject);

  const Snapshot &Before;
  const std::vector<ClassifiedFile> Files;

private:
  using Causes = std::map<NodeId, Cause>;
  using Filter = llvm::function_ref<bool(const Program &)>;

  Graph graphOf(const Program &Subject, const Snapshot &State) const;
  bool namesBinary(const Glob &Files) const;
  std::optional<Cause> wholeProgramCause(const Program &Old,
                                         const Program &Subject) const;
  Causes codeCauses(const Program &Old, const Program &Subject,
                    const Graph &Code);
  void addEscapeCauses(const Program &Subject, const Graph &Code,
                       Causes &Result);
  void decideByWalk(const Program &Old, const Program &Subject,
                    llvm::MutableArrayRef<Decision> Tests);
  void decideScript(Decision &Test);
  void select(Decision &Test, const Cause &Why);
  std::vector<Glob> declaredFor(const TestCase &Test) const;
  /// Whether `depends:` gives it `files: []`.
  bool declaresNothing(const TestCase &Test) const;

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

  /// Clauses that name the first match, or nothing.
  std::optional<std::string>
  changedFile(llvm::function_ref<bool(const ClassifiedFile &)> Matters) const;
  std::optional<std::string> changedBinary(Filter Matters);

  const Snapshot &Now;
  const Settings &Config;
  const SelectOptions &Options;
  Findings &Found;
  llvm::StringMap<bool> Changed;
  std::optional<std::string> StaleHelpers;
  std::optional<std::map<std::string, Strings>> Namesakes;
};

} // namespace tia

#endif
