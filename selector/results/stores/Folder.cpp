// A file for each entry, which a rename puts in place.
#include "selector/results/stores/Stores.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/ThreadPool.h"

namespace tia {

namespace fs = llvm::sys::fs;

static std::error_code readEntry(const std::string &Path, StoreEntry &Own) {
  fs::file_status Status;
  if (std::error_code Code = fs::status(Path, Status, /*follow=*/false))
    return Code == std::errc::no_such_file_or_directory ? std::error_code()
                                                        : Code;
  Own.Is = StoreEntry::Damaged;
  if (!fs::is_regular_file(Status) || Status.getSize() > LargestStoreEntry)
    return {};
  auto File = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/true,
                                          /*IsVolatile=*/true);
  if (File)
    Own = {Own.Key, (*File)->getBuffer().str(), StoreEntry::Present};
  return File.getError();
}

/// Unlike writeAtomically, it replaces a link that somebody has left there.
static std::error_code writeEntry(const std::string &Path, StringRef Bytes) {
  int Descriptor = -1;
  llvm::SmallString<256> Part;
  if (std::error_code Code =
          fs::createUniqueFile("%%%%%%%%%%%%.part", Descriptor, Part))
    return Code;
  llvm::raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
  Out << Bytes;
  Out.close();
  std::error_code Code = Out.error() ? Out.error() : fs::rename(Part, Path);
  Out.clear_error();
  if (Code)
    std::remove(Part.c_str());
  return Code;
}

Error transferWithFolder(Transfer &Job, const Login &) {
  using fs::perms;
  if (std::error_code Code =
          Job.Writes ? fs::create_directories(Job.Place, true, perms::all_all)
                     : std::error_code())
    return failure(Code.message());
  if (std::error_code Code = fs::set_current_path(Job.Place))
    return Code == std::errc::no_such_file_or_directory
               ? Error::success()
               : failure(Code.message());

  // On a network, each call waits for the server.
  constexpr unsigned Threads = 32;
  std::vector<std::error_code> Codes(Job.Entries.size());
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Threads));
  for (size_t I = 0; I < Codes.size(); ++I)
    Pool.async([&, I] {
      StoreEntry &Own = Job.Entries[I];
      Codes[I] =
          Job.Writes ? writeEntry(Own.Key, Own.Bytes) : readEntry(Own.Key, Own);
    });
  Pool.wait();
  for (std::error_code Code : Codes)
    if (Code)
      return failure(Code.message());
  return Error::success();
}

} // namespace tia
