// Reads ELF files, LTO bitcode and archives of either.
#ifndef TIA_INDEXER_BUILD_OBJECTFILES_H
#define TIA_INDEXER_BUILD_OBJECTFILES_H

#include "indexer/build/Build.h"
#include <optional>

namespace tia {

/// An object file, by itself or in an archive.
struct Member {
  /// Empty unless it is in an archive.
  std::string Name;
  /// The content of its `.tia` section.
  std::string Records;
  /// Filled in only when there are no records. It has no name yet.
  ForeignObject Code;
  /// Those of Code.Defines that are not weak.
  Strings StrongDefines;
};

enum class InputKind : uint8_t { Object, Archive, Linked, Other };

struct InputFile {
  InputKind Kind = InputKind::Other;
  std::vector<Member> Members;
};

enum class DebugInformation : uint8_t {
  /// Fastest, for files that are the same on every machine.
  Hash,
  /// For files that this build made, where it holds the checkout's path.
  Skip
};

Expected<InputFile> readInputFile(StringRef Path, DebugInformation Mode);

/// An executable or a shared library.
struct LinkedFile {
  std::string Records;
  /// The dynamic loader that it asks for, if any.
  std::string Interpreter;
  /// By its dynamic symbols. It has neither name nor hash yet.
  ForeignObject Code;
  /// From the full symbol table, so both are empty after `strip`.
  Strings StrongDefines;
  Strings SourceFiles;
  /// The sources that have initialisers, in link order.
  Strings InitializerOrder;
  /// Variables of shared libraries for which the linker made room here.
  Strings CopiedVariables;
};

Expected<LinkedFile> readLinkedFile(StringRef Path);

/// Nothing for a file of any other kind.
std::optional<BinaryKind> binaryKindOf(StringRef Path);

} // namespace tia

#endif
