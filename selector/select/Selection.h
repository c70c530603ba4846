// Decides which tests a change can affect, from two snapshots alone.
#ifndef TIA_SELECTOR_SELECT_SELECTION_H
#define TIA_SELECTOR_SELECT_SELECTION_H

#include "selector/model/Layout.h"
#include "selector/model/Selection.h"
#include "selector/model/Settings.h"
#include "selector/results/TraceMap.h"
#include "selector/snapshot/Baseline.h"
#include <functional>

namespace tia {

struct ResultKey;

/// Several threads may call its functions at once.
struct SelectOptions {
  Layout Places;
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
  /// If set, it has the current fingerprints, as from resultKeys.
  const std::vector<std::vector<ResultKey>> *Keys = nullptr;
};

/// Every test of Current, with no decision yet.
Selection listTestsOf(const Snapshot &Current);

Selection selectTests(const Snapshot &Current, const Baseline &Base,
                      const Settings &Config, const SelectOptions &Options);

} // namespace tia

#endif
