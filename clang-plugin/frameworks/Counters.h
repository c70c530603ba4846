// Catch2, doctest and Boost.Test put `__COUNTER__` or `__LINE__` into names, as
// in `DOCTEST_ANON_FUNC_12`. One new test renames all that follow it.
#ifndef TIA_CLANG_PLUGIN_FRAMEWORKS_COUNTERS_H
#define TIA_CLANG_PLUGIN_FRAMEWORKS_COUNTERS_H

#include "clang-plugin/frameworks/Frameworks.h"
#include "llvm/ADT/StringMap.h"

namespace tia {

/// By counted identifier, what stands in for its number.
using CounterLabels = llvm::StringMap<std::string>;

/// Labels each identifier by the name of the test that it serves.
CounterLabels labelCounters(ArrayRef<FoundTest> Tests);

/// Replaces each such number by its label, or drops it if it has none.
std::string withoutCounters(StringRef Mangled,
                            const CounterLabels &Labels = CounterLabels());

/// Root, and what it reaches through globals with counted names.
std::vector<const llvm::GlobalValue *>
countedParts(const llvm::GlobalValue &Root);

} // namespace tia

#endif
