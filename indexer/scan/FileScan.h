// Lists and hashes the files that a test could read.
#ifndef TIA_INDEXER_SCAN_FILESCAN_H
#define TIA_INDEXER_SCAN_FILESCAN_H

#include "indexer/platform/Build.h"
#include "indexer/platform/Cache.h"
#include "indexer/systems/BuildRules.h"

namespace tia {

/// The build directory, less the build tool's own files. Paths are absolute.
struct BuildContents {
  std::vector<std::pair<std::string, BinaryKind>> Binaries;
  Strings Files;
};

BuildContents listBuildDirectory(const Workspace &Paths,
                                 const BuildRules &Rules);

/// The source tree, without what git ignores, and the files of the build.
/// Wanted are absolute paths of files and folders to include even if ignored.
/// The result is sorted by path.
std::vector<FileState> scanFiles(const BuildContents &Build,
                                 const Strings &Wanted, const BuildRules &Rules,
                                 const Workspace &Paths, Cache &Memos);

/// Those of scanFiles that are FileOrigin::Loose, in any order.
std::vector<FileState> scanLooseFiles(const BuildContents &Build,
                                      const BuildRules &Rules,
                                      const Workspace &Paths, Cache &Memos);

} // namespace tia

#endif
