// Finds the patterns that match nothing, which are usually mistyped.
#ifndef TIA_SELECTOR_SNAPSHOT_UNMATCHED_H
#define TIA_SELECTOR_SNAPSHOT_UNMATCHED_H

#include "selector/model/Layout.h"
#include "selector/model/Reason.h"
#include "selector/model/Settings.h"

namespace tia {

enum class Coverage : uint8_t {
  AllTests,
  /// Patterns for tests may be meant for the others.
  SomeTests
};

/// One warning for each, with its file and line.
std::vector<Note> unmatchedPatterns(const Settings &Config,
                                    const Snapshot &Current,
                                    const Layout &Places, Coverage Tests);

} // namespace tia

#endif
