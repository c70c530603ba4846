// The builds on disk, read for the search for dead code.
#ifndef TIA_SELECTOR_DEADCODE_INVENTORY_H
#define TIA_SELECTOR_DEADCODE_INVENTORY_H

#include "indexer/platform/Build.h"
#include "indexer/scan/Extraction.h"
#include "indexer/systems/Entries.h"
#include "selector/deadcode/FileRoles.h"
#include "selector/deadcode/Installed.h"
#include "selector/model/Settings.h"

namespace tia::dead {

struct InventoryOptions {
  /// Looked for if empty.
  Strings BuildDirectories;
  std::string Root;
  /// If empty, every binary of the builds.
  Strings Programs;
  EntryFilter Filter;
  ExtractionOptions Extraction;
};

enum class Purpose : uint8_t {
  /// A shared library, or a program that is no test.
  Product,
  Test,
  /// An archive or an object, which runs only once something links it.
  Part
};

struct Artifact {
  /// For people.
  std::string Name;
  std::shared_ptr<const Binary> Content;
  Purpose Role = Purpose::Product;
  /// The symbols at its entry point. Read only if its link options are unknown.
  Strings EntrySymbols;
};

struct Inventory {
  /// Of the first build. All have the same root.
  Workspace Paths;
  Ownership Owners;
  DeadCodeSettings Config;
  Installed Shipped;
  std::vector<Artifact> Artifacts;
  /// The project's own code files, compiled or not.
  Strings Sources;
  /// All other files of the repository, but for vendored ones.
  Strings OtherFiles;
  /// The code files that the builds' rules write.
  llvm::StringSet<> Generated;
  /// False if the user has named the programs.
  bool IsWholeBuild = true;
  /// About binaries that may have lost their records.
  Strings Notes;

  bool isPublicHeader(StringRef Path) const;
};

/// Fails for a stale build, and for one without records.
Expected<Inventory> takeInventory(const InventoryOptions &Options);

} // namespace tia::dead

#endif
