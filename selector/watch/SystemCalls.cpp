#include "selector/watch/SystemCalls.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include <climits>
#include <fcntl.h>
#include <linux/audit.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

namespace tia {

namespace {

#if defined(__x86_64__)
constexpr uint32_t OwnArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr uint32_t OwnArchitecture = AUDIT_ARCH_AARCH64;
#else
constexpr uint32_t OwnArchitecture = 0;
#endif
/// x32 programs set this bit in their numbers.
constexpr uint32_t ForeignNumbers = 0x40000000;

enum class CallRole : uint8_t {
  Looks,
  /// Its flags follow the path.
  Opens,
  /// Its mode follows the path.
  MakesFolder,
  /// It can change where a path leads.
  Links,
  Starts,
  Lists,
  /// After it, paths mean something else, or files are opened unseen.
  Hides
};

struct PathCall {
  int Number;
  CallRole Role;
  /// By argument: `p` is a path, and `d` the folder for what follows.
  StringRef Arguments;
};

namespace calls {
using enum CallRole;
// clang-format off
constexpr PathCall PathCalls[] = {
#ifdef __x86_64__
    {SYS_open, Opens, "p"}, {SYS_creat, Looks, "p"}, {SYS_stat, Looks, "p"},
    {SYS_lstat, Looks, "p"}, {SYS_access, Looks, "p"}, {SYS_readlink, Looks, "p"},
    {SYS_mkdir, MakesFolder, "p"}, {SYS_rmdir, Looks, "p"}, {SYS_unlink, Looks, "p"},
    {SYS_rename, Links, "pp"}, {SYS_link, Links, "pp"}, {SYS_symlink, Links, "-p"},
    {SYS_chmod, Looks, "p"}, {SYS_chown, Looks, "p"}, {SYS_lchown, Looks, "p"},
    {SYS_utime, Looks, "p"}, {SYS_utimes, Looks, "p"}, {SYS_getdents, Lists, "d"},
#endif
#if defined(__x86_64__) || defined(__aarch64__)
    {SYS_newfstatat, Looks, "dp"}, {SYS_renameat, Links, "dpdp"},
#endif
    {SYS_openat, Opens, "dp"}, {SYS_openat2, Looks, "dp"}, {SYS_statx, Looks, "dp"},
    {SYS_faccessat, Looks, "dp"}, {SYS_faccessat2, Looks, "dp"},
    {SYS_readlinkat, Looks, "dp"}, {SYS_mkdirat, MakesFolder, "dp"},
    {SYS_unlinkat, Looks, "dp"}, {SYS_renameat2, Links, "dpdp"},
    {SYS_linkat, Links, "dpdp"}, {SYS_symlinkat, Links, "-dp"},
    {SYS_fchmodat, Looks, "dp"}, {SYS_fchownat, Looks, "dp"},
    {SYS_utimensat, Looks, "dp"}, {SYS_name_to_handle_at, Looks, "dp"},
    {SYS_chdir, Looks, "p"}, {SYS_truncate, Looks, "p"}, {SYS_statfs, Looks, "p"},
    {SYS_getxattr, Looks, "p"}, {SYS_lgetxattr, Looks, "p"},
    {SYS_listxattr, Looks, "p"}, {SYS_llistxattr, Looks, "p"},
    {SYS_inotify_add_watch, Looks, "-p"}, {SYS_getdents64, Lists, "d"},
    {SYS_execve, Starts, "p"}, {SYS_execveat, Starts, "dp"},
    {SYS_io_uring_setup, Hides}, {SYS_chroot, Hides}, {SYS_pivot_root, Hides},
    {SYS_mount, Hides}, {SYS_move_mount, Hides}, {SYS_setns, Hides}};
// clang-format on
} // namespace calls
using calls::PathCalls;

/// Empty unless Path is a symbolic link.
std::string linkTarget(const Twine &Path) {
  char Target[PATH_MAX];
  return {Target,
          static_cast<size_t>(std::max<ssize_t>(
              readlink(Path.str().c_str(), Target, sizeof(Target)), 0))};
}

std::string folderOf(uint32_t Process, int Descriptor) {
  return Descriptor == AT_FDCWD ? linkTarget("/proc/" + Twine(Process) + "/cwd")
                                : linkTarget("/proc/" + Twine(Process) +
                                             "/fd/" + Twine(Descriptor));
}

/// As `fopen(..., "w")`, `mkstemp` and `mkdtemp` do.
bool makesAnew(CallRole Role, uint64_t Next) {
  return Role == CallRole::Opens
             ? (Next & O_CREAT) && (Next & (O_TRUNC | O_EXCL))
             : Role == CallRole::MakesFolder && Next == 0700;
}

/// Before glibc 2.37, the loader looks for a library in subfolders of the run
/// path that are named after the machine's processor. After each failure it
/// asks whether that folder exists.
bool isLoadersQuestion(StringRef Path, StringRef OpenedBefore) {
  namespace path = llvm::sys::path;
  return path::parent_path(OpenedBefore) == Path &&
         path::filename(OpenedBefore).contains(".so") &&
         llvm::is_contained({"tls", "x86_64", "haswell", "xeon_phi", "avx512_1",
                             "aarch64", "atomics"},
                            path::filename(Path));
}

} // namespace

std::vector<sock_filter> systemCallFilter() {
  if (!OwnArchitecture)
    return {};
  auto Count = static_cast<uint8_t>(std::size(PathCalls));
  auto Ahead = [&](int More) { return static_cast<uint8_t>(Count + More); };
  std::vector<sock_filter> Code = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OwnArchitecture, 0, Ahead(3)),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, ForeignNumbers, Ahead(1), 0)};
  for (const PathCall &Call : PathCalls)
    Code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
                            static_cast<uint32_t>(Call.Number), Count--, 0));
  Code.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  Code.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF));
  return Code;
}

std::optional<std::string> CallReader::textAt(uint32_t Process,
                                              uint64_t Address) {
  // A read never stops inside a piece, and the next page may not be there.
  constexpr uint64_t Page = 4096;
  char Text[PATH_MAX];
  uint64_t Near = Page - Address % Page;
  // NOLINTBEGIN(performance-no-int-to-ptr): these are another process's.
  iovec Own{Text, sizeof(Text)},
      Pieces[] = {
          {reinterpret_cast<void *>(Address), Near},
          {reinterpret_cast<void *>(Address + Near), sizeof(Text) - Near}};
  // NOLINTEND(performance-no-int-to-ptr)
  ssize_t Size = process_vm_readv(Process, &Own, 1, Pieces, 2, 0);
  if (Size >= 0)
    return std::string(Text, strnlen(Text, Size));
  if (errno != EFAULT && errno != ESRCH)
    Seen.Gap = "tia may not read the memory of one of its processes";
  return std::nullopt;
}

std::string CallReader::resolve(uint32_t Process, std::string Path) {
  constexpr int MostLinks = 40;
  std::string Done;
  for (int Followed = 0; !Path.empty();) {
    auto [Name, Rest] = StringRef(Path).split('/');
    std::string Next = Done + "/" + Name.str(), Left = Rest.str();
    if (Name == "..") {
      // It must exist, although the result does not show it.
      Seen.Paths.try_emplace(Done, statusOf(Done + "/") ? PathState::Present
                                                        : PathState::Missing);
      Done.resize(StringRef(Done).rsplit('/').first.size());
    } else if (Next == "/proc/self" || Next == "/proc/thread-self") {
      Done = "/proc/" + std::to_string(Process);
    } else if (!Name.empty() && Name != ".") {
      std::string Target = Followed < MostLinks ? linkTarget(Next) : "";
      if (Target.empty()) {
        Done = Next;
      } else {
        ++Followed;
        Seen.Paths.try_emplace(Next, PathState::Present);
        Left = Target + "/" + Left;
        Done.resize(Target.starts_with('/') ? 0 : Done.size());
      }
    }
    Path = std::move(Left);
  }
  return Done.empty() ? "/" : Done;
}

void CallReader::touch(uint32_t Process, const std::string &Path, bool Makes,
                       bool IsStart) {
  if (!IsStart && !Path.starts_with("/proc/") && !Path.starts_with("/dev/") &&
      !Resolved.insert(Path).second)
    return;
  std::string Real = resolve(Process, Path);
  bool Exists = statusOf(Real).has_value();
  Seen.Paths.try_emplace(Real, Exists  ? PathState::Present
                               : Makes ? PathState::Output
                                       : PathState::Missing);
  if (IsStart && Exists && !Seen.Started.insert(Real).second)
    Seen.Restarted.insert(Real);
}

bool CallReader::read(const seccomp_notif &Call) {
  const auto *Known = llvm::find_if(
      PathCalls, [&](const PathCall &C) { return C.Number == Call.data.nr; });
  if (Call.data.arch != OwnArchitecture || Known == std::end(PathCalls)) {
    Seen.Gap = "it runs a program for another processor";
    return false;
  }
  // A script's interpreter is started without a call that names it.
  if (Starting.erase(Call.pid))
    Seen.Started.insert(linkTarget("/proc/" + Twine(Call.pid) + "/exe"));
  if (Known->Role == CallRole::Starts)
    Starting.insert(Call.pid);
  else if (Known->Role == CallRole::Hides)
    Seen.Gap =
        "it uses io_uring, a mount or another root, which hide its files";
  else if (Known->Role == CallRole::Lists)
    Seen.Listed.insert(folderOf(Call.pid, static_cast<int>(Call.data.args[0])));

  std::string OpenedBefore = std::exchange(LastOpened[Call.pid], {});
  int Folder = AT_FDCWD;
  for (auto [Position, Letter] : llvm::enumerate(Known->Arguments)) {
    if (Letter == 'd')
      Folder = static_cast<int>(Call.data.args[Position]);
    std::optional<std::string> Path =
        Letter == 'p' ? textAt(Call.pid, Call.data.args[Position])
                      : std::nullopt;
    // An empty path stands for a file that is open already.
    if (!Path || (Path->empty() && Known->Role != CallRole::Starts))
      continue;
    if (*Path == ProbeRequest && Known->Role == CallRole::Opens)
      return true;
    if (Known->Role == CallRole::Opens)
      LastOpened[Call.pid] = *Path;
    else if (Known->Role == CallRole::Looks &&
             isLoadersQuestion(*Path, OpenedBefore))
      continue;
    touch(Call.pid,
          Path->starts_with('/') ? *Path
                                 : folderOf(Call.pid, Folder) + "/" + *Path,
          makesAnew(Known->Role, Call.data.args[Position + 1]),
          Known->Role == CallRole::Starts);
  }
  if (Known->Role == CallRole::Links)
    Resolved.clear();
  return false;
}

} // namespace tia
