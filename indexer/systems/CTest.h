// Talks to CTest from a folder of tia's own, so that neither the project's
// files nor CTest's logs of the user's last run are touched.
//
// That folder's CTestTestfile.cmake redefines `add_test`, and then takes in the
// real build as a subdirectory.
#ifndef TIA_INDEXER_SYSTEMS_CTEST_H
#define TIA_INDEXER_SYSTEMS_CTEST_H

#include "indexer/systems/Entries.h"

namespace tia {

Expected<std::vector<Entry>> readCTestEntries(const Workspace &Paths,
                                              const EntryFilter &Filter,
                                              EntryCommands Commands);

/// The CMake code that makes a folder's tests.
struct CTestScript {
  /// Runs before the build's own files, and after them.
  std::string Prologue, Epilogue;
  /// Runs in each `add_test`, where `id` is the entry's Id. It may return, or
  /// set `before` and `after` to the code of more words for the command.
  std::string ForEachTest;
  /// Whether the commands that CTestCustom.cmake puts around a run apply.
  bool RunsTests = false;
};

/// Fills the empty Folder, and gives the command that makes CTest read it.
Expected<Command> prepareCTest(const Workspace &Paths,
                               const EntryFilter &Filter, StringRef Folder,
                               const CTestScript &Script);

/// The one that belongs to the build's CMake.
std::string ctestProgram(const Workspace &Paths);

/// Words as the arguments of a CMake command.
std::string cmakeArguments(const Strings &Words);

} // namespace tia

#endif
