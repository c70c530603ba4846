// Finds the program behind the launchers of an entry, as in
//
//   cmake -E env MODE=test timeout 60 qemu-aarch64 -L /sysroot ./unit --fast
//
// A launcher must start the program once, with all its arguments, and fail when
// it fails. So only the known tools count, and the shell scripts that plainly
// do no more. Any other entry stays a script, which runs whole.
#ifndef TIA_INDEXER_SYSTEMS_LAUNCHERS_H
#define TIA_INDEXER_SYSTEMS_LAUNCHERS_H

#include "indexer/systems/Entries.h"

namespace tia {

/// If Test leads to a program for which IsBuilt holds, this moves the launchers
/// from Run.Words to Run.Launcher, and fills in Wrapped. IsBuilt takes a real
/// path.
void seeThroughLaunchers(Entry &Test, const Workspace &Paths,
                         llvm::function_ref<bool(StringRef)> IsBuilt);

} // namespace tia

#endif
