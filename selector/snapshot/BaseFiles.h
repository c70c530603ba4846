// How the files and the commands of the base differ from the current ones.
#ifndef TIA_SELECTOR_SNAPSHOT_BASEFILES_H
#define TIA_SELECTOR_SNAPSHOT_BASEFILES_H

#include "selector/snapshot/CurrentBuild.h"
#include "selector/snapshot/Products.h"
#include "selector/snapshot/Reconfigure.h"
#include "selector/snapshot/Revision.h"

namespace tia {

struct BaseFiles {
  /// Every file that differs.
  FileOverlay Overlay;
  /// False if no binary is to be compared. Overlay then names no old text, and
  /// the rest is empty.
  bool RewindsCode = false;
  /// Nothing unless an input of the build system has changed.
  std::optional<Configurations> Configured;
  ProductChanges Products;
};

/// The old text goes into Scratch. The error says why all tests must run.
Expected<BaseFiles> findBaseFiles(RevisionDiff Diff, const CurrentBuild &Build,
                                  const FileClassifier &Classes,
                                  const ScratchFolder &Scratch);

/// A broken symbolic link is there too.
bool isThere(const std::string &Path);

} // namespace tia

#endif
