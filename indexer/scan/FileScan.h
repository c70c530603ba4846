// Lists and hashes the files that a test could read.
#ifndef TIA_INDEXER_SCAN_FILESCAN_H
#define TIA_INDEXER_SCAN_FILESCAN_H

#include "indexer/platform/Build.h"
#include "indexer/platform/Cache.h"
#include "indexer/scan/NamedFiles.h"
#include "indexer/systems/BuildRules.h"

namespace tia {

/// The build directory, less the build tool's own files. Paths are absolute.
struct BuildContents {
  std::vector<std::pair<std::string, BinaryKind>> Binaries;
  Strings Files;
  /// What the compiler wrote, which is data only where it is named.
  Strings Objects;
};

BuildContents listBuildDirectory(const Workspace &Paths,
                                 const BuildRules &Rules);

/// The source tree, without what git ignores, and the files of the build.
/// Wanted are absolute paths of files and folders to include even if ignored.
/// The result is sorted by path.
std::vector<FileState> scanFiles(const BuildContents &Build,
                                 const Strings &Wanted, const BuildRules &Rules,
                                 const Workspace &Paths, Cache &Memos);

/// All that a test could read. Beyond scanFiles, these are the objects and the
/// ignored files that are Named, and the files behind links to folders. It
/// leaves out logs, reports, and what tests wrote (Leftovers.h).
std::vector<FileState> scanTestInputs(const BuildContents &Build,
                                      const Strings &Wanted,
                                      const NamedFiles &Named,
                                      const BuildRules &Rules,
                                      const Workspace &Paths, Cache &Memos);

/// Files are what scanTestInputs gave before a run. Gives them without what the
/// run wrote or removed, which is no change for next time.
std::vector<FileState> withoutTestOutputs(std::vector<FileState> Files,
                                          const Strings &Wanted,
                                          const NamedFiles &Named,
                                          const BuildRules &Rules,
                                          const Workspace &Paths, Cache &Memos);

} // namespace tia

#endif
