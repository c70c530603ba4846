// Orders entries by CTest's properties.
#ifndef TIA_SELECTOR_RUN_SCHEDULE_H
#define TIA_SELECTOR_RUN_SCHEDULE_H

#include "indexer/systems/CTest.h"

namespace tia {

/// Calls Run once for each position in Entries, from up to Jobs threads, and
/// keeps DEPENDS, fixtures, RESOURCE_LOCK, RUN_SERIAL and PROCESSORS. Run gets
/// the name of a required fixture whose set-up failed, if there is one, and
/// returns whether the entry passed.
void schedule(ArrayRef<const Entry *> Entries, unsigned Jobs,
              llvm::function_ref<bool(size_t, StringRef)> Run);

} // namespace tia

#endif
