// Decides which tests a change can affect, from two snapshots alone.
#ifndef TIA_SELECTOR_SELECT_SELECTION_H
#define TIA_SELECTOR_SELECT_SELECTION_H

#include "selector/model/Strategy.h"
#include "selector/results/TraceMap.h"
#include "selector/snapshot/Baseline.h"
#include "selector/snapshot/FileClasses.h"
#include <functional>

namespace tia {

class LayerStore;

/// At most so many programs are judged at once. Each has two graphs in memory.
constexpr size_t GraphThreads = 8;

/// One link of the chain from a test to a change.
struct Step {
  std::string What;
  /// Empty if it has no place in the project's sources.
  std::string File;
  uint32_t Line = 0;
  /// Part of a test framework or the standard library, or made by the compiler.
  bool IsMachinery = false;
  /// The test was seen to enter or open it.
  bool IsTraced = false;
};

struct SymbolChange {
  std::string File;
  uint32_t Line = 0;
  std::string Name;
  /// "function", "variable", "foreign code" and so on.
  std::string Kind;
  Edit What = Edit::Changed;
  auto operator<=>(const SymbolChange &) const = default;
};

/// What a decision rests on.
enum class Evidence : uint8_t {
  Static,
  /// The static graph, since the map has no entry that holds.
  StaleTrace,
  Trace
};

/// Points into the present snapshot.
struct Decision {
  const Program *Owner = nullptr;
  const TestCase *Test = nullptr;
  bool IsSelected = false;
  /// Completes "it is selected because" or "it is skipped because".
  std::string Reason;
  /// Only on request, and only where code leads to the change.
  std::vector<Step> Chain;
  Evidence Basis = Evidence::Static;
  /// The static graph alone would select it.
  bool IsSkippedByTrace = false;

  TestId id() const { return {Owner->Path, Test->Name}; }
};

struct Selection {
  /// tia could not narrow anything down.
  bool RunAll = false;
  std::string Reason;
  /// Every test, selected or not, sorted by program and name.
  std::vector<Decision> Tests;
  /// Each widening with its remedy, each narrowing, and warnings.
  Strings Notes;
  std::vector<SymbolChange> Symbols;
  std::vector<ClassifiedFile> Files;
  Strategy Way = Strategy::Symbol;

  size_t countSelected() const;
  size_t countSkippedByTrace() const;
  /// On the user's request, so not a fall-back.
  void selectAll();
};

/// Several threads may call its functions at once.
struct SelectOptions {
  Layout Places;
  /// Spells a portable path for a message.
  std::function<std::string(StringRef)> Display = [](StringRef Path) {
    return Path.str();
  };
  /// Which tests get a chain.
  std::function<bool(const TestCase &)> Explain = [](const TestCase &) {
    return false;
  };
  /// Why the binaries that are not under test may be out of date, or empty.
  /// It is asked only if some test depends on them, but then often.
  std::function<std::string()> StaleHelpers = [] { return ""; };
  /// List the changed symbols of those binaries too.
  bool CompareAllBinaries = false;
  Strategy Way = Strategy::Symbol;
  /// Null if there is no map.
  const TraceMap *Traces = nullptr;
  /// May be null. It changes no answer.
  LayerStore *Layers = nullptr;
};

Selection selectTests(const Snapshot &Now, const Baseline &Base,
                      const Settings &Config, const SelectOptions &Options);

/// For example "3 tests".
std::string counted(size_t Count, StringRef Noun);

} // namespace tia

#endif
