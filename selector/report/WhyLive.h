// Explains why a definition is not reported.
#ifndef TIA_SELECTOR_REPORT_WHYLIVE_H
#define TIA_SELECTOR_REPORT_WHYLIVE_H

#include "selector/deadcode/Analysis.h"
#include "selector/report/Text.h"

namespace tia::dead {

/// The chain from a root to each definition that Symbol can mean. It may leave
/// out outer scopes and parameters. Fails if there is no such definition.
Expected<std::string> explainLive(const Analysis &Done, StringRef Symbol,
                                  Format Form);

} // namespace tia::dead

#endif
