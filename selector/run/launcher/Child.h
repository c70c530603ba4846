// A child that stands in for this process: it shares its input and output, gets
// its signals, and decides how it ends.
#ifndef TIA_SELECTOR_RUN_LAUNCHER_CHILD_H
#define TIA_SELECTOR_RUN_LAUNCHER_CHILD_H

#include "selector/run/Launch.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace tia {

/// Call it before any child is started. From then on, signals wait for
/// runChild.
void holdSignals();

enum class OnTermination : uint8_t {
  /// The child decides what to do about SIGTERM and its like.
  PassOn,
  /// It gets a moment to end, and then all descendants are ended.
  EndAll
};

/// Fills in all of End but what is seen. Gives whether this process was told to
/// end meanwhile.
bool runChild(const Strings &Words, uint64_t TimeoutMicroseconds,
              OnTermination Policy, StepEnd &End);

/// Runs Work in so many copies of this process at once, and passes signals on
/// to them. Gives the end of the first that fails.
StepEnd inCopies(size_t Count, llvm::function_ref<StepEnd(size_t)> Work);

[[noreturn]] void endLike(const StepEnd &End);

/// Replaces this process.
[[noreturn]] void become(const Strings &Words);

} // namespace tia

#endif
