#include "compile_commands/Overlay.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;

namespace tia {
namespace {

class Overlay : public vfs::ProxyFileSystem {
public:
  explicit Overlay(const json::Object &Files)
      : ProxyFileSystem(vfs::getRealFileSystem()) {
    for (const auto &[Path, Value] : Files) {
      StringRef Other = Value.getAsString().value_or("");
      StandIns[Path] = Other;
      // Clang drops an include directory that does not exist.
      StringRef Folder = sys::path::parent_path(Path);
      for (; !Other.empty() && !sys::fs::exists(Folder);
           Folder = sys::path::parent_path(Folder))
        StandIns[Folder] = sys::path::parent_path(Other);
    }
  }

  ErrorOr<vfs::Status> status(const Twine &Path) override {
    ErrorOr<vfs::Status> Found = ProxyFileSystem::status(redirect(Path));
    return Found ? vfs::Status::copyWithNewName(*Found, Path) : Found;
  }

#if LLVM_VERSION_MAJOR >= 19
  bool exists(const Twine &Path) override { return bool(status(Path)); }
#endif

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    return vfs::File::getWithPath(
        ProxyFileSystem::openFileForRead(redirect(Path)), Path);
  }

private:
  /// A file that is to be absent leads to a path that cannot exist.
  std::string redirect(const Twine &Path) const {
    std::error_code Code;
    std::filesystem::path Real = std::filesystem::weakly_canonical(
        std::filesystem::absolute(Path.str(), Code), Code);
    auto Found = StandIns.find(Real.native());
    if (Found == StandIns.end())
      return Path.str();
    return Found->second.empty() ? "/proc/self/absent" : Found->second;
  }

  StringMap<std::string> StandIns;
};

} // namespace

Expected<IntrusiveRefCntPtr<vfs::FileSystem>> readOverlay(StringRef File) {
  auto Text = MemoryBuffer::getFile(File);
  if (!Text)
    return errorCodeToError(Text.getError());
  Expected<json::Value> Files = json::parse((*Text)->getBuffer());
  if (!Files)
    return Files.takeError();
  if (!Files->getAsObject())
    return failure("the overlay is not a JSON object");
  if (Files->getAsObject()->empty())
    return vfs::getRealFileSystem();
  return makeIntrusiveRefCnt<Overlay>(*Files->getAsObject());
}

} // namespace tia
