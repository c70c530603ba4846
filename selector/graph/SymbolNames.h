// Symbol names as people write them.
#ifndef TIA_SELECTOR_GRAPH_SYMBOLNAMES_H
#define TIA_SELECTOR_GRAPH_SYMBOLNAMES_H

#include "indexer/record/Names.h"
#include "selector/model/Glob.h"

namespace tia {

/// Without parameters, template arguments and anonymous namespaces, as in
/// "ns::parse".
std::string qualifiedName(StringRef Recorded);

/// Whether Pattern matches the qualified, the readable or the mangled name.
bool namesSymbol(const Glob &Pattern, StringRef Recorded);

/// The same for a name in C++ source, which may leave out outer scopes.
bool refersToSymbol(StringRef Written, StringRef Recorded);

} // namespace tia

#endif
