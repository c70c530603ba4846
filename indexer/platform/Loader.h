// Asks the dynamic loader, which alone knows all its rules. It runs no code of
// the program.
#ifndef TIA_INDEXER_PLATFORM_LOADER_H
#define TIA_INDEXER_PLATFORM_LOADER_H

#include "support/Process.h"

namespace tia {

/// What the loader sees of an executable or a shared library.
struct Loadable {
  std::string Path;
  bool IsLibrary = false;
  /// These two are as in LinkedFile.
  std::string Interpreter;
  Hash Needs = 0;
};

/// `libz.so` for `libz.so.1.3`, and any other path as it is. Programs know a
/// library by its soname, so a release that renames the file changes no code.
StringRef withoutVersion(StringRef Path);

class Loader {
public:
  /// Real paths, in load order, for the folder, environment and launcher of
  /// Run. If that launcher is qemu, Run must have QEMU_LD_PREFIX.
  Expected<Strings> librariesOf(const Loadable &Program, const Command &Run);

private:
  /// Programs that ask the same question share its answer. A refusal names the
  /// program, and is not kept.
  std::map<Strings, Strings> Known;
  /// That of the last program under qemu, for libraries, which name none.
  std::string EmulatedLoader;
};

} // namespace tia

#endif
