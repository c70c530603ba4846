// The ways from a change to tests. They share the diff of files, the file
// classes and the reports.
#ifndef TIA_SELECTOR_MODEL_STRATEGY_H
#define TIA_SELECTOR_MODEL_STRATEGY_H

#include <cstdint>

namespace tia {

enum class Strategy : uint8_t {
  /// The tests that reach a changed function or variable.
  Symbol,
  /// Those that reach code of a unit that read a changed file.
  File,
  /// The programs that the build makes from a changed file.
  Project,
  /// The tests in files named after a changed one. Not safe.
  Convention,
  /// Symbol, and the matches of Convention.
  Hybrid
};

inline constexpr const char *StrategyNames[] = {"symbol", "file", "project",
                                                "convention", "hybrid"};

constexpr bool needsRecords(Strategy How) {
  return How != Strategy::Project && How != Strategy::Convention;
}

} // namespace tia

#endif
