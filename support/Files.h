// Small wrappers that give LLVM's file functions values for results.
#ifndef TIA_SUPPORT_FILES_H
#define TIA_SUPPORT_FILES_H

#include "support/Basics.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include <optional>

namespace tia {

using Buffer = std::unique_ptr<llvm::MemoryBuffer>;

/// The error is the system's message alone, without the path.
Expected<Buffer> readFile(const Twine &Path);
/// Frees the memory of a mapped file. Its pages are read again on use.
void releasePages(const llvm::MemoryBuffer &File);
/// Empty if the file cannot be read.
std::string readText(const Twine &Path);
/// By its first bytes. Nothing unless it is a regular file that can be read.
std::optional<llvm::file_magic> magicOf(const Twine &Path);
/// Leaves either the old file or the whole new one. A device or a pipe is
/// written in place.
Error writeAtomically(StringRef Path, StringRef Content);

Error appendToFile(StringRef Path, StringRef Content);

/// Path itself if it is absolute. Drops `.`, but not `..`.
std::string joinPath(StringRef Directory, StringRef Path);
/// Absolute and without symbolic links, as far as the path exists.
std::string realPath(StringRef Path);
/// The rest of Path if it is Directory or lies below it.
std::optional<StringRef> pathBelow(StringRef Directory, StringRef Path);

struct FileStatus {
  /// Nanoseconds since 1970.
  int64_t Modified = 0;
  /// The same, but a program cannot set it back.
  int64_t Touched = 0;
  /// Differs after any write or replacement.
  Hash Stamp = 0;
  bool IsRegular = false;
  bool IsDirectory = false;
  bool IsExecutable = false;
};
/// Follows symbolic links.
std::optional<FileStatus> statusOf(const Twine &Path);
bool isRegularFile(const Twine &Path);
/// As in FileStatus. 0 if the file does not exist.
int64_t modified(const Twine &Path);

/// Sorted. None if the folder cannot be listed.
Strings namesIn(StringRef Folder);

/// A new folder that is removed with its content.
class ScratchFolder {
public:
  static Expected<std::unique_ptr<ScratchFolder>> create();
  explicit ScratchFolder(std::string Path) : Path(std::move(Path)) {}
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  const std::string Path;
};

/// Splits at spaces and honours quotes and backslashes, as a shell does.
Strings splitWords(StringRef Line);
/// Each run of letters, digits and underscores.
std::vector<StringRef> identifiersIn(StringRef Text);
/// Allows a byte order mark. Refuses at once what would overflow the stack or
/// take gigabytes.
Expected<llvm::json::Value> parseJson(StringRef Text);

/// An object with `null` in place of each object inside it, and their texts.
/// LLVM takes 5 KB for an object, and copies them all each time an array grows.
struct OuterJson {
  llvm::json::Object Fields;
  std::vector<StringRef> Inner;
};
std::optional<OuterJson> parseOuterJson(StringRef Text);

/// Every prerequisite in a Make-style dependency file.
Strings readDependencyFile(const Twine &Path);

} // namespace tia

#endif
