// Tells whether binaries still match their sources.
#ifndef TIA_INDEXER_SCAN_STALENESS_H
#define TIA_INDEXER_SCAN_STALENESS_H

#include "indexer/scan/BinaryReader.h"

namespace tia {

struct Staleness {
  /// For example "src/a.cpp has changed since build/unit_test was built".
  std::string Reason;
  /// Whether building again is sure to end it.
  bool IsCertain = true;
  /// For when it is not.
  StringRef Remedy =
      "Build again; if this stays, make the rule touch its output.";
};

/// Unless the files alone prove it stale, calls Meanwhile while the build tool
/// is asked.
std::optional<Staleness> findStaleness(
    ArrayRef<const BuiltBinary *> Binaries, BuildRules &Rules, Workspace &Paths,
    Cache &Memos, llvm::function_ref<void()> Meanwhile = [] {});

} // namespace tia

#endif
