// Runs processes under a seccomp filter that shows tia each system call about a
// path, and then lets it go on.
//
// The filter is inherited, so it covers threads, children, static programs and
// cleared environments. Unlike ptrace, it leaves LeakSanitizer and debuggers
// working; unlike LD_PRELOAD, it sees what the C library does by itself.
#ifndef TIA_SELECTOR_WATCH_WATCH_H
#define TIA_SELECTOR_WATCH_WATCH_H

#include "selector/watch/Observed.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace tia {

/// Calls Start on a thread of its own, and adds to Seen what the processes that
/// it starts do. Fails, without calling Start, if the kernel refuses.
/// OnInterference hears at once of each level that is worse than the last.
Error watch(llvm::function_ref<void()> Start, Observed &Seen,
            llvm::function_ref<void(Interference)> OnInterference);

} // namespace tia

#endif
