// Finds what a change does to a CMake build, by configuring copies of the
// current sources and of the base's in one temporary folder, with the same
// settings.
#ifndef TIA_SELECTOR_SNAPSHOT_RECONFIGURE_H
#define TIA_SELECTOR_SNAPSHOT_RECONFIGURE_H

#include "indexer/scan/Extraction.h"
#include "support/Files.h"
#include <set>

namespace tia {

/// What CMake made of one version of the sources. Paths are those of the real
/// work tree and build directory.
struct Configuration {
  /// By object file.
  std::map<std::string, CompileStep> Compiles;
  /// The words of every other command, by its output.
  std::map<std::string, Strings> Commands;
  /// The sources, and what CMake wrote or fetched.
  std::map<std::string, Hash> Files;
  /// The text of each symbolic link that CMake made.
  std::map<std::string, std::string> Links;
  /// What CTest is told about each test.
  std::map<std::string, std::string> Tests;
  /// The scripts that discover more tests.
  std::map<std::string, Hash> Discovery;
  /// The project's own scripts that CTest runs, as in CTestScripts.h.
  Strings TestScripts;
};

struct Configurations {
  Configuration Current;
  Configuration Base;
};

struct ReconfigureRequest {
  /// Absolute paths of all files that CMake may need.
  std::set<std::string> Sources;
  /// CTest's -C.
  std::string Config;
  /// Those that the base has as executable files, or as symbolic links.
  std::set<std::string> Executables, Links;
};

/// Overlay turns the current sources into the base's. The generated files that
/// differ are added to it.
Expected<Configurations> configureBoth(const ReconfigureRequest &Request,
                                       FileOverlay &Overlay, Workspace &Paths,
                                       const ScratchFolder &Scratch);

} // namespace tia

#endif
