// SQLite cannot tell who holds its lock: another compile, for a millisecond, or
// a person at a prompt, for an hour. So compiles queue for a lock on a file of
// their own. Whoever has that lock and still finds the index busy has met a
// stranger, and leaves.
#include "indexer/store/Compiles.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <csignal>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <thread>
#include <unistd.h>

namespace tia {

using namespace std::chrono_literals;

/// The time of the file says when the present turn began. So a compile that is
/// suspended in its turn holds up the others once, and not each of them.
static bool waitForTurn(int File) {
  constexpr auto LongestTurn = 2s, LongestWait = 5s;
  auto Began = std::chrono::steady_clock::now();
  for (auto Pause = 500us; flock(File, LOCK_EX | LOCK_NB) != 0;
       Pause = std::min(2 * Pause, 8000us)) {
    if (errno != EWOULDBLOCK)
      return false;
    std::this_thread::sleep_for(Pause);
    auto Waited = std::chrono::steady_clock::now() - Began;
    llvm::sys::fs::file_status Turn;
    if (Waited > LongestWait || llvm::sys::fs::status(File, Turn))
      return false;
    // The first look may come before the holder has set the time.
    if (Waited > 10ms &&
        std::chrono::system_clock::now() - Turn.getLastModificationTime() >
            LongestTurn)
      return false;
  }
  futimens(File, nullptr);
  return true;
}

/// The last room on a disk is for the object files that are yet to come.
static bool hasRoomToSpare(int File) {
  constexpr uint64_t Reserve = uint64_t{64} << 20;
  struct statvfs Disk = {};
  return fstatvfs(File, &Disk) != 0 || Disk.f_blocks == 0 ||
         Disk.f_bavail * Disk.f_frsize >= Reserve;
}

void putUnitFromCompile(const std::string &IndexPath, const UnitRows &Rows) {
  // A write beyond `ulimit -f` must fail, and not end the compiler.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  std::ignore = llvm::sys::fs::create_directories(
      llvm::sys::path::parent_path(IndexPath));
  int Turn =
      open((IndexPath + "-turn").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (Turn < 0)
    return;
  if (hasRoomToSpare(Turn) && waitForTurn(Turn))
    if (auto Store = llvm::expectedToOptional(Index::open(IndexPath, 0ms)))
      llvm::consumeError(
          Store->transaction([&] { return putUnit(*Store, Rows); }));
  close(Turn);
}

} // namespace tia
