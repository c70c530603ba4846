// Libtool gives its own names to what it builds, and keeps the real files in
// `.libs`. A program that needs an uninstalled library becomes a script that
// sets LD_LIBRARY_PATH and starts the real one.
#ifndef TIA_INDEXER_PLATFORM_LIBTOOL_H
#define TIA_INDEXER_PLATFORM_LIBTOOL_H

#include "indexer/platform/Commands.h"
#include <optional>

namespace tia {

struct LibtoolProgram {
  std::string Path;
  /// What its script puts in front of LD_LIBRARY_PATH.
  std::string LibraryPath;
};

/// Nothing unless Script is such a script, and starts the program as it was
/// built. Some link it again first.
std::optional<LibtoolProgram> programBehindLibtool(StringRef Script);

/// A call of the compiler or the archiver that libtool makes.
struct LibtoolStep {
  std::string Output;
  /// Empty for an archive.
  Strings Words;
  /// The options that only libtool reads.
  Strings OwnOptions;
  /// The real objects and archives that it takes.
  Strings Inputs;
};

/// For the words after `--mode=compile` or `--mode=link`. It goes by the `.lo`
/// and `.la` files, so it finds only what has been built. Asking libtool would
/// take a good part of a second for each call.
std::vector<LibtoolStep> libtoolSteps(const Strings &Words, StringRef Directory,
                                      Workspace &Paths);

} // namespace tia

#endif
