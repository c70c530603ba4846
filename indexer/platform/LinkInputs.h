// Works out what went into a link.
#ifndef TIA_INDEXER_PLATFORM_LINKINPUTS_H
#define TIA_INDEXER_PLATFORM_LINKINPUTS_H

#include "indexer/platform/Build.h"
#include "indexer/platform/Cache.h"
#include "indexer/platform/Commands.h"

namespace tia {

struct LinkInput {
  /// Canonical.
  std::string Path;
  bool IsWholeArchive = false;
};

struct LinkInputs {
  Link Facts;
  /// Objects and archives, in order.
  std::vector<LinkInput> Code;
  /// Linker scripts, lists of symbols, and the driver's files of options.
  Strings Scripts;
  /// False if an input is unknown or no longer exists.
  bool IsComplete = false;
};

/// From the build's link command, else from a dependency file beside the
/// binary. Path is canonical, as are the outputs by which Steps are filed.
LinkInputs findLinkInputs(StringRef Path,
                          const llvm::StringMap<BuildStep> &Steps,
                          Workspace &Paths, Cache &Memos);

/// Whether this word of a link command counts as an option. CMake repeats the
/// compile flags when it links, and inputs are judged by what the binary holds.
bool canChangeLink(StringRef Word);

} // namespace tia

#endif
