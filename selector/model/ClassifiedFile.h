// A file, and what a change to it can select.
#ifndef TIA_SELECTOR_MODEL_CLASSIFIEDFILE_H
#define TIA_SELECTOR_MODEL_CLASSIFIEDFILE_H

#include "support/Basics.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

/// A file may be in several classes, and they add up.
enum class FileClass : uint8_t {
  /// Selects all tests.
  Global,
  /// Selects by hashes.
  CompileInput,
  /// Selects the tests that declare it.
  Declared,
  /// Selects by its effect on the build, and scripts.
  BuildScript,
  /// Selects the tests that can open files.
  Data,
  /// Selects the tests that run a script or another program.
  Inert,
  Ignored
};

/// Why a file is in its class, where that is not obvious.
enum class FileDetail : uint8_t {
  None,
  // Global.
  Settings,
  ListedAsGlobal,
  RunningWorkflow,
  SetsUpBuild,
  // Data, against appearances.
  Named,
  InNamedFolder,
  InTestDataFolder,
  InTestFolder,
  // Inert.
  OtherBuild,
  UncompiledSource,
  CiFile,
  Metadata,
  Documentation,
  // Ignored.
  TraceMap,
  NotScanned
};

enum class Edit : uint8_t { None, Added, Changed, Removed };

struct ClassifiedFile {
  std::string Path;
  Edit What = Edit::None;
  /// Never empty.
  std::vector<FileClass> Classes;
  FileDetail Detail = FileDetail::None;

  bool is(FileClass Class) const { return llvm::is_contained(Classes, Class); }
};

} // namespace tia

#endif
