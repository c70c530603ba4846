// What the words of a compile or link command mean.
#ifndef TIA_INDEXER_PLATFORM_COMMANDS_H
#define TIA_INDEXER_PLATFORM_COMMANDS_H

#include "indexer/platform/Workspace.h"

namespace tia {

struct BuildStep {
  std::string Directory;
  /// A line for the shell.
  std::string Command;
};

/// Each word of the command that could be a file, as a canonical path, and what
/// its dependency file lists.
Strings filesNamedBy(const BuildStep &Step, Workspace &Paths);
/// Whether the line does more than compile, link, archive and what CMake adds.
bool runsCustomCommand(StringRef Line);
/// The response, configuration and specs files that a compiler's command names,
/// and those that they include. Where the driver searches for one, only its
/// name is right.
Strings optionFilesOf(const Strings &Words, StringRef Directory);
/// Replaces each `@file` by the words in the file.
Strings expandResponseFiles(const Strings &Words, StringRef Directory);

// These judge by name.
bool isCompilerDriver(StringRef Word);
/// What is compiled by itself, so no header.
bool isSourceFile(StringRef Path);
bool isAssemblyFile(StringRef Path);
/// An object file or a library.
bool isCompiledFile(StringRef Path);

} // namespace tia

#endif
