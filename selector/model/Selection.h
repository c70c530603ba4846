// Which tests run, and why.
#ifndef TIA_SELECTOR_MODEL_SELECTION_H
#define TIA_SELECTOR_MODEL_SELECTION_H

#include "selector/model/Reason.h"
#include "selector/model/Snapshot.h"
#include "selector/model/Strategy.h"
#include <optional>

namespace tia {

/// One link of the chain from a test to a change.
struct Step {
  NodeKind Kind = NodeKind::Symbol;
  /// As in Reason::Subject.
  std::string Name;
  /// Empty if it has no place in the project's sources.
  std::string File;
  uint32_t Line = 0;
  /// Part of a test framework or the standard library, or made by the compiler.
  bool IsMachinery = false;
  /// The test was seen to enter or open it.
  bool IsTraced = false;
};

enum class CodeKind : uint8_t { Assembly, Foreign, Function, Link, Variable };

struct SymbolChange {
  std::string File;
  uint32_t Line = 0;
  /// As in Reason::Subject.
  std::string Name;
  CodeKind Kind = CodeKind::Function;
  Edit What = Edit::Changed;
  auto operator<=>(const SymbolChange &) const = default;
};

/// A function that no test reaches. The instances of a template are one.
struct UntestedFunction {
  std::string File;
  /// Of its name.
  uint32_t Line = 0;
  std::string Name;
  /// Its first edited lines if those are known, and else all of it.
  uint32_t FirstLine = 0, LastLine = 0;
  /// Tests can reach it, but their probes show that none enters it.
  bool IsPassedBy = false;
};

/// What a decision rests on.
enum class Evidence : uint8_t {
  Static,
  /// The static graph, since the map has no entry that holds.
  StaleTrace,
  Trace
};

/// The stored pass that stands in for a run.
struct Sparing {
  /// As in Result.
  uint64_t Time = 0, Microseconds = 0;
  /// The baseline alone would have selected the test.
  bool WasSelected = false;
};

/// Points into the current snapshot.
struct Decision {
  const Program *Owner = nullptr;
  const TestCase *Test = nullptr;
  bool IsSelected = false;
  Reason Why;
  /// Only on request, and only where code leads to the change.
  std::vector<Step> Chain;
  Evidence Basis = Evidence::Static;
  std::optional<Sparing> Spared;
  /// It reaches changed code that its fingerprint does not show, so no earlier
  /// pass can stand in for it.
  bool IsBeyondFingerprint = false;

  TestId id() const { return {Owner->Path, Test->Name}; }
  /// Replaces all that was decided before.
  void select(Reason Because) {
    *this = {Owner, Test, true, std::move(Because)};
  }
};

struct Selection {
  /// tia could not narrow anything down.
  bool RunAll = false;
  /// The one reason for all tests, if there is one. Otherwise a report sums up
  /// Symbols and Files.
  std::optional<Reason> Summary;
  /// Every test, selected or not, sorted by program and name.
  std::vector<Decision> Tests;
  /// A report adds those that follow from the other fields.
  std::vector<Note> Notes;
  std::vector<SymbolChange> Symbols;
  std::vector<ClassifiedFile> Files;
  /// Only on request: the changed ones, sorted by place.
  std::vector<UntestedFunction> Untested;
  Strategy Way = Strategy::Symbol;
  /// Counted from 1. Both are 0 unless it was cut down to one shard.
  unsigned ShardIndex = 0, ShardCount = 0;

  size_t countSelected() const {
    return llvm::count_if(Tests,
                          [](const Decision &D) { return D.IsSelected; });
  }
  /// Those that the static graph alone would select.
  size_t countSkippedByTrace() const {
    return llvm::count_if(Tests, [](const Decision &D) {
      return D.Why.Unless == Exemption::Trace;
    });
  }
  size_t countSpared() const {
    return llvm::count_if(Tests, [](const Decision &D) {
      return D.Spared && D.Spared->WasSelected;
    });
  }
  /// On the user's request, so not a fall-back.
  void selectAll() {
    RunAll = false;
    Summary = {Cause::AllRequested};
    for (Decision &Test : Tests)
      Test.select(*Summary);
  }
};

} // namespace tia

#endif
