// Turns entries into test cases, by asking each program for its own listing.
#ifndef TIA_SELECTOR_SNAPSHOT_TESTLISTS_H
#define TIA_SELECTOR_SNAPSHOT_TESTLISTS_H

#include "selector/model/Snapshot.h"

namespace tia {

/// Fills in Tests and EntryWords, and appends Arguments to the entries of known
/// frameworks. A program that cannot list its tests gets a Problem.
/// Fails only if Arguments keep a program from listing its tests.
Error listTests(std::vector<Program> &Programs, const Workspace &Paths,
                const Strings &Arguments, unsigned Jobs);

} // namespace tia

#endif
