// Reads ELF files, LTO bitcode and archives of either.
#ifndef TIA_INDEXER_PLATFORM_OBJECTFILES_H
#define TIA_INDEXER_PLATFORM_OBJECTFILES_H

#include "indexer/platform/Build.h"
#include "support/OnceEach.h"
#include "llvm/Support/MemoryBuffer.h"
#include <optional>
#include <variant>

namespace llvm::object {
class ELFObjectFileBase;
} // namespace llvm::object

namespace tia {

/// An object file, by itself or in an archive.
struct Member {
  /// Empty unless it is in an archive.
  std::string Name;
  bool HasRecords = false;
  /// The content of its `.tia` section, and the keys of the frames there.
  StringRef Records;
  BufferOwner Owner;
  std::vector<Hash> Keys;
  /// Usually filled in only when there are no records. It has no name yet.
  ForeignObject Code;
  /// Those of Code.Defines that are not weak.
  Strings StrongDefines;

  /// A process can keep only so many files mapped. This keeps the keys.
  void releaseFile() { Records = {}, Owner = nullptr; }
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

/// The members whose Code is filled in.
enum class SymbolsOf : uint8_t { ForeignCode, All };

Expected<InputFile> readInputFile(StringRef Path, DebugInformation Mode,
                                  SymbolsOf Which = SymbolsOf::ForeignCode);

/// Reads each input of the build's links once. Several threads may use it.
class InputFiles {
public:
  explicit InputFiles(StringRef BuildDirectory)
      : BuildDirectory(BuildDirectory) {}
  /// An object by itself comes after Member::releaseFile.
  Expected<const InputFile &> read(const std::string &Path);

private:
  std::string BuildDirectory;
  /// The file, or why it cannot be read.
  OnceEach<std::string, std::variant<InputFile, std::string>> Known;
};

/// With the name that it has in a binary. File is portable.
ForeignObject foreignMember(const Member &Object, StringRef File);

/// An executable or a shared library.
struct LinkedFile {
  // These two read the dynamic symbols. It has neither name nor hash yet.
  ForeignObject asForeign() const;
  std::vector<Hash> exports() const;
  /// The sources that have initialisers, in link order.
  std::vector<StringRef> initializerOrder() const;

  /// Of all the text here.
  std::shared_ptr<llvm::MemoryBuffer> Owner;
  std::shared_ptr<const llvm::object::ELFObjectFileBase> Parsed;
  StringRef Records;
  /// The dynamic loader that it asks for, if any.
  StringRef Interpreter;
  /// Of its class, the libraries that it needs and where it looks for them.
  Hash Needs = 0;
  bool HasProbes = false;
  /// From the full symbol table, so both are empty after `strip`. Each ends
  /// with a zero byte. Only reading one brings it into memory.
  std::vector<const char *> StrongDefines, SourceFiles;
  /// Variables of shared libraries for which the linker made room here.
  std::vector<StringRef> CopiedVariables;
};

Expected<LinkedFile> readLinkedFile(StringRef Path);

/// Nothing for a file of any other kind.
std::optional<BinaryKind> binaryKindOf(StringRef Path);

} // namespace tia

#endif
