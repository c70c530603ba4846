// Makes Clang's record of a unit safe to use for another compiler's object.
#ifndef TIA_INDEXER_SCAN_ADAPT_H
#define TIA_INDEXER_SCAN_ADAPT_H

#include "indexer/scan/StandIns.h"

namespace tia {

/// Adds the real compiler and its options, some of which Clang drops. Unit is
/// portable.
void addRealCommand(Record &Unit, const CompileStep &Step, StandIns &All,
                    const Workspace &Paths);

/// Of the command and the project's files, as the real compiler reads them.
Hash hashOfText(const StandIn &Of, const Workspace &Paths);

/// For a unit that branches on the compiler. One more symbol, with the hash
/// Text, stands for the code that Clang does not see. All the unit's code leads
/// to it, and where a branch may hold a call, it leads to all that the object
/// file names.
void addUnseenCode(Record &Unit, const StandIn &Of, Hash Text,
                   const StandIns &All, const Workspace &Paths);

} // namespace tia

#endif
