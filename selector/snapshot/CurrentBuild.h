// What each stage of `--base` (RevisionBaseline.h) knows about the present.
#ifndef TIA_SELECTOR_SNAPSHOT_CURRENTBUILD_H
#define TIA_SELECTOR_SNAPSHOT_CURRENTBUILD_H

#include "indexer/scan/BinaryReader.h"
#include "selector/snapshot/FileClasses.h"

namespace tia {

struct CurrentBuild {
  const Snapshot &Current;
  const Settings &Config;
  const Layout &Places;
  Workspace &Paths;
  BuildRules &Rules;
  BinaryReader &Reader;
  Cache &Memos;
  /// CTest's -C.
  std::string BuildConfig;
  ExtractionOptions Extraction;
  /// Otherwise only the files are as at the base.
  bool RewindsCode = true;

  /// A canonical path, for people.
  std::string show(StringRef Path) const {
    return Paths.display(Paths.portable(Path));
  }
};

} // namespace tia

#endif
