// Whose calls out of the program count as escapes (indexer/record/Traits.h).
#ifndef TIA_SELECTOR_GRAPH_ESCAPES_H
#define TIA_SELECTOR_GRAPH_ESCAPES_H

#include "indexer/build/Build.h"

namespace tia {

/// The C, C++ and sanitizer runtimes, judged by a foreign object's name. They
/// are part of every test, but what they import is no escape.
bool isRuntimeLibrary(StringRef Name);

/// A test framework's library, source or header, judged by name. The files that
/// it opens and the death tests that it starts are no escapes either.
bool isFrameworkFile(StringRef Path);
bool isFrameworkCode(const Symbol &Definition, const Record &Unit);
bool isFrameworkCode(Traits Named, uint32_t Line, StringRef File);

/// Whether what this object imports counts as an escape.
bool canEscape(const ForeignObject &Object);
/// Whether any of its code starts a program or loads a module.
bool usesOtherBinaries(const Binary &Code);

} // namespace tia

#endif
