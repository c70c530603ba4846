// What a build has produced, as plain structs.
//
// All paths here are portable (Workspace.h), also those inside the records, so
// two checkouts of one commit give equal values.
#ifndef TIA_INDEXER_PLATFORM_BUILD_H
#define TIA_INDEXER_PLATFORM_BUILD_H

#include "indexer/record/Record.h"
#include <memory>

namespace tia {

/// An object file or shared library without a record.
struct ForeignObject {
  /// A path, or `archive.a(member.o)`.
  std::string Name;
  Hash Content = 0;
  Strings Defines;
  Strings Imports;
  /// Those of its sections that have no standard name.
  Strings Sections;
  bool HasInitializers = false;
  /// How many of the binary's units precede it in the link.
  uint32_t UnitsBefore = 0;
};

enum class BinaryKind : uint8_t {
  Executable,
  SharedLibrary,
  Archive,
  Last = Archive
};

/// Where the knowledge about a link comes from.
enum class LinkSource : uint8_t {
  /// Inputs and options are known.
  Command,
  /// Only inputs are known.
  DependencyFile,
  None,
  Last = None
};

struct Link {
  LinkSource Source = LinkSource::Command;
  /// With a hash for each script or list that they name.
  Strings Options;
  /// Symbols that an option or a linker script names.
  Strings Roots;
  /// The arguments of `--wrap`.
  Strings Wrapped;
};

struct Binary {
  std::string Path;
  BinaryKind Kind = BinaryKind::Executable;
  /// In link order. Binaries that link the same object share its record.
  std::vector<std::shared_ptr<const Record>> Units;
  /// In link order. A binary without records is its own only foreign object.
  std::vector<ForeignObject> Foreign;
  Link Linked;
  /// The hashes of the names that it exports, in any order.
  std::vector<Hash> Exports;
  /// A symbol that neither a unit nor a foreign object accounts for, if any.
  std::string Unexplained;
  /// Of the whole file. 0 unless something about the binary is unknown.
  Hash Content = 0;
  /// Files that went into it and that no record lists.
  Strings OtherInputs;
  /// Why its records cannot be used, with the remedy. Empty if they can.
  std::string Problem;
};

enum class FileOrigin : uint8_t {
  Source,
  /// The output of a build rule.
  Generated,
  /// Anything else in the build directory, or a file that git ignores: the
  /// build may have written it, but so may a test or a person.
  Loose,
  Last = Loose
};

struct FileState {
  std::string Path;
  Hash Content = 0;
  FileOrigin Origin = FileOrigin::Source;

  // Not saved.
  /// Where a symbolic link leads in the end. Empty for any other file.
  std::string Target;
  /// The link is one of its folders.
  bool IsBehindLink = false;

  bool operator==(const FileState &Other) const {
    return Path == Other.Path && Content == Other.Content &&
           Origin == Other.Origin;
  }
};

} // namespace tia

#endif
