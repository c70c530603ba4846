// Shows Clang the files of another revision, without touching any on disk.
#ifndef TIA_COMPILE_COMMANDS_OVERLAY_H
#define TIA_COMPILE_COMMANDS_OVERLAY_H

#include "support/Basics.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace tia {

/// File holds a JSON object. Each key is a real path, and its value is the file
/// that stands in for it, or null if the path is to be absent.
Expected<llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>>
readOverlay(StringRef File);

} // namespace tia

#endif
