// Asks CTest which tests a build has.
#ifndef TIA_INDEXER_SYSTEMS_CTEST_H
#define TIA_INDEXER_SYSTEMS_CTEST_H

#include "indexer/platform/Workspace.h"
#include "support/Process.h"

namespace tia {

/// One command that runs tests: what `add_test` makes.
struct Entry {
  /// Empty for a program that CTest does not know.
  std::string Name;
  /// Has no words if the program is not built.
  Command Run;
  /// Each as a list. A true value is "ON", and a false one is absent.
  std::map<std::string, Strings, std::less<>> Properties;

  bool IsCTest = false;

  ArrayRef<std::string> property(StringRef Key) const;
  bool has(StringRef Key) const { return !property(Key).empty(); }
};

/// CTest's -C, -L and -LE.
struct CTestFilter {
  std::string Config;
  Strings Labels;
  Strings ExcludedLabels;
};

enum class EntryCommands : uint8_t {
  /// With the path of the program, which must be built.
  Resolved,
  /// As the project wrote them.
  Declared
};

/// Leaves out disabled entries. For a build without CTest, they are Meson's,
/// or none.
Expected<std::vector<Entry>>
readCTestEntries(const Workspace &Paths, const CTestFilter &Filter,
                 EntryCommands Commands = EntryCommands::Resolved);

} // namespace tia

#endif
