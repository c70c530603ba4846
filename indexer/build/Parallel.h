#ifndef TIA_INDEXER_BUILD_PARALLEL_H
#define TIA_INDEXER_BUILD_PARALLEL_H

#include "llvm/Support/Parallel.h"
#include <atomic>

namespace tia {

/// Calls Visit for each number below Count. Unlike llvm::parallelFor, it starts
/// them in order, and on at most so many threads.
void inParallel(size_t Count, size_t Threads, auto Visit) {
  std::atomic<size_t> Next = 0;
  llvm::parallelFor(0, std::min(Count, Threads), [&](size_t) {
    for (size_t Own = Next++; Own < Count; Own = Next++)
      Visit(Own);
  });
}

} // namespace tia

#endif
