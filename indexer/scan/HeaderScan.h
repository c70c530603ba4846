// Asks a unit's own compiler which files it reads, without compiling it.
#ifndef TIA_INDEXER_SCAN_HEADERSCAN_H
#define TIA_INDEXER_SCAN_HEADERSCAN_H

#include "indexer/systems/CompileCommands.h"

namespace tia {

/// For each step, the canonical paths of its source and of all its headers.
/// They are none if it cannot be preprocessed. 0 jobs use every core.
std::vector<Strings> scanHeaders(ArrayRef<const CompileStep *> Steps,
                                 Workspace &Paths, unsigned Jobs);

/// The step's words, less the options that only ask for files to be written.
Strings wordsWithoutOutputs(const CompileStep &Step);

} // namespace tia

#endif
