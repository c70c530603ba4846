// Asks git or jj how the work tree differs from a revision. Neither the work
// tree nor the repository is written to.
#ifndef TIA_SELECTOR_SNAPSHOT_REVISION_H
#define TIA_SELECTOR_SNAPSHOT_REVISION_H

#include "indexer/platform/Workspace.h"
#include "selector/snapshot/Baseline.h"
#include "support/Files.h"
#include "support/Process.h"

namespace tia {

struct BaseRequest {
  /// Empty for none.
  std::string Revision;
  /// A CI system named it, so if it is unknown, nobody mistyped it.
  bool IsFromCi = false;
};

/// The target of the pull request that this CI job builds, if it does.
BaseRequest baseFromCi();

struct OldFile {
  /// Prints its content at the base. It has no words if the file is new.
  Command Show;
  bool IsLink = false;
  bool IsExecutable = false;
  /// git does not know it, so it may be a product of a build.
  bool IsUntracked = false;
  /// git writes other bytes for one blob, since `.gitattributes` changed.
  bool HasOtherAttributes = false;

  /// Prints the hunks that lead from there to the work tree.
  Command Compare;

  bool isNew() const { return Show.Words.empty(); }
  LineRanges editedLines() const;
};

struct RevisionDiff {
  /// For example "origin/main (1a2b3c4)".
  std::string Name;
  /// Why there is nothing to compare with, and the remedy. Else empty.
  std::string Problem;
  /// By canonical path.
  std::map<std::string, OldFile> Files;
};

/// Compares with the merge base. Fails only for what must be a mistake.
Expected<RevisionDiff> diffWithRevision(const BaseRequest &Request,
                                        Workspace &Paths,
                                        const ScratchFolder &Scratch);

} // namespace tia

#endif
