#ifndef TIA_SUPPORT_PARALLEL_H
#define TIA_SUPPORT_PARALLEL_H

#include "llvm/Support/Parallel.h"
#include <atomic>

namespace tia {

/// Calls Visit for each number below Count. Unlike llvm::parallelFor, it starts
/// them in order, and on at most so many threads.
void inParallel(size_t Count, size_t Threads, auto Visit) {
  std::atomic<size_t> Next = 0;
  auto Work = [&](size_t) {
    for (size_t Own = Next++; Own < Count; Own = Next++)
      Visit(Own);
  };
  if (Threads = std::min(Count, Threads); Threads > 1)
    llvm::parallelFor(0, Threads, Work);
  else
    Work(0);
}

/// On all cores. For short steps it is quicker than llvm::parallelFor, which
/// wakes a thread for each.
void inParallel(size_t Count, auto Visit) {
  inParallel(Count, llvm::parallel::strategy.compute_thread_count(), Visit);
}

} // namespace tia

#endif
