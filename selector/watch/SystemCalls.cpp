#include "selector/watch/SystemCalls.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include <arpa/inet.h>
#include <climits>
#include <fcntl.h>
#include <filesystem>
#include <linux/audit.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/xattr.h>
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
  /// It uses the content, as `truncate` does in part.
  Reads,
  /// Its flags follow the path.
  Opens,
  /// A pointer to its flags follows the path.
  OpensIndirectly,
  Creates,
  MakesNew,
  Removes,
  /// It gives its last path the content of the one before, if there are two.
  Links,
  Starts,
  Lists,
  Binds,
  Connects,
  /// It may ask for a listener, and a process can have only one.
  Filters,
  /// After it, paths mean something else, or files are opened unseen.
  Hides
};

struct PathCall {
  int Number;
  CallRole Role;
  /// By argument: `p` is a path, `d` the folder for what follows, and `e` flags
  /// whose AT_EMPTY_PATH says that the file is open already.
  StringRef Arguments;
};

namespace calls {
using enum CallRole;
// The filter tries them in this order, so the commonest come first.
// clang-format off
constexpr PathCall PathCalls[] = {
    {SYS_openat, Opens, "dp"},
#if defined(__x86_64__) || defined(__aarch64__)
    {SYS_newfstatat, Looks, "dp-e"}, {SYS_renameat, Links, "dpdp"},
#endif
#ifdef __x86_64__
    {SYS_open, Opens, "p"}, {SYS_creat, Creates, "p"}, {SYS_stat, Looks, "p"},
    {SYS_lstat, Looks, "p"}, {SYS_access, Looks, "p"}, {SYS_readlink, Looks, "p"},
    {SYS_mkdir, MakesNew, "p"}, {SYS_mknod, MakesNew, "p"},
    {SYS_rmdir, Removes, "p"}, {SYS_unlink, Removes, "p"},
    {SYS_rename, Links, "pp"}, {SYS_link, Links, "pp"}, {SYS_symlink, Links, "-p"},
    {SYS_chmod, Looks, "p"}, {SYS_chown, Looks, "p"}, {SYS_lchown, Looks, "p"},
    {SYS_utime, Looks, "p"}, {SYS_utimes, Looks, "p"}, {SYS_getdents, Lists, "d"},
#endif
    {SYS_openat2, OpensIndirectly, "dp"}, {SYS_statx, Looks, "dpe"},
    {SYS_faccessat, Looks, "dp"}, {SYS_faccessat2, Looks, "dp"},
    {SYS_readlinkat, Looks, "dp"}, {SYS_mkdirat, MakesNew, "dp"},
    {SYS_mknodat, MakesNew, "dp"},
    {SYS_unlinkat, Removes, "dp"}, {SYS_renameat2, Links, "dpdp"},
    {SYS_linkat, Links, "dpdp"}, {SYS_symlinkat, Links, "-dp"},
    {SYS_fchmodat, Looks, "dp"}, {SYS_fchownat, Looks, "dp"},
    {SYS_utimensat, Looks, "dp"}, {SYS_name_to_handle_at, Reads, "dp"},
    {SYS_chdir, Looks, "p"}, {SYS_truncate, Reads, "p"}, {SYS_statfs, Looks, "p"},
    {SYS_getxattr, Looks, "p"}, {SYS_lgetxattr, Looks, "p"},
    {SYS_listxattr, Looks, "p"}, {SYS_llistxattr, Looks, "p"},
    {SYS_inotify_add_watch, Looks, "-p"}, {SYS_getdents64, Lists, "d"},
    {SYS_execve, Starts, "p"}, {SYS_execveat, Starts, "dp"},
    {SYS_bind, Binds}, {SYS_listen, Binds}, {SYS_connect, Connects},
    {SYS_seccomp, Filters},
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

/// What lies there is made up by the kernel, and counts for nothing.
bool isVirtual(StringRef Path) {
  return pathBelow("/proc", Path) || pathBelow("/sys", Path) ||
         (pathBelow("/dev", Path) && !pathBelow("/dev/shm", Path));
}

} // namespace

std::vector<sock_filter> systemCallFilter() {
  if (!OwnArchitecture)
    return {};
  constexpr sock_filter Allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                        Stop =
                            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
  auto Load = [](size_t Offset) -> sock_filter {
    return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<uint32_t>(Offset));
  };
  std::vector<sock_filter> Code = {
      Load(offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OwnArchitecture, 1, 0),
      Stop,
      Load(offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, ForeignNumbers, 0, 1),
      Stop};
  for (const PathCall &Call : PathCalls) {
    std::vector<sock_filter> Body = {Stop};
    // glibc's `fstat` is such a call.
    if (size_t Flags = Call.Arguments.find('e'); Flags != StringRef::npos)
      Body = {Load(offsetof(seccomp_data, args) + 8 * Flags),
              BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, AT_EMPTY_PATH, 0, 1), Allow,
              Stop};
    Code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
                            static_cast<uint32_t>(Call.Number), 0,
                            static_cast<uint8_t>(Body.size())));
    llvm::append_range(Code, Body);
  }
  Code.push_back(Allow);
  return Code;
}

CallReader::Effect CallReader::effectOfOpen(uint64_t Flags) {
  if (Flags & (O_PATH | O_DIRECTORY))
    return Effect::Probes;
  if ((Flags & O_CREAT) && (Flags & O_EXCL))
    return Effect::MakesNew;
  if (Flags & O_TRUNC)
    return Flags & O_CREAT ? Effect::Replaces : Effect::ReplacesOld;
  if ((Flags & O_ACCMODE) == O_WRONLY)
    return Flags & O_CREAT ? Effect::Appends : Effect::Probes;
  return Flags & O_CREAT ? Effect::ReadsOrMakes : Effect::Reads;
}

size_t CallReader::readMemory(uint32_t Process, uint64_t Address,
                              llvm::MutableArrayRef<char> Into) {
  // A read never stops inside a piece, and the next page may not be there.
  constexpr uint64_t Page = 4096;
  uint64_t Near = std::min<uint64_t>(Page - Address % Page, Into.size());
  // NOLINTBEGIN(performance-no-int-to-ptr): these are another process's.
  iovec Own{Into.data(), Into.size()},
      Pieces[] = {
          {reinterpret_cast<void *>(Address), Near},
          {reinterpret_cast<void *>(Address + Near), Into.size() - Near}};
  // NOLINTEND(performance-no-int-to-ptr)
  ssize_t Size = process_vm_readv(Process, &Own, 1, Pieces, 2, 0);
  if (Size < 0 && errno != EFAULT && errno != ESRCH)
    Seen.Gap = "tia may not read the memory of one of its processes";
  return std::max<ssize_t>(Size, 0);
}

std::optional<std::string> CallReader::textAt(uint32_t Process,
                                              uint64_t Address) {
  char Text[PATH_MAX];
  for (size_t Wanted : {size_t{256}, sizeof(Text)}) {
    size_t Size = readMemory(Process, Address, {Text, Wanted});
    if (size_t Length = strnlen(Text, Size); Length < Size)
      return std::string(Text, Length);
  }
  return std::nullopt;
}

std::string CallReader::absolute(uint32_t Process, int Folder,
                                 const std::string &Path) {
  return Path.starts_with('/') ? Path : folderOf(Process, Folder) + "/" + Path;
}

std::string CallReader::resolve(uint32_t Process, std::string Path) {
  constexpr int MostLinks = 40;
  std::string Done;
  for (int Followed = 0; !Path.empty();) {
    auto [Name, Rest] = StringRef(Path).split('/');
    std::string Next = Done + "/" + Name.str(), Left = Rest.str();
    if (Name == "..") {
      // It must exist, although the result does not show it.
      Seen.Paths
          .try_emplace(Done, PathUse{statusOf(Done + "/") ? PathState::Present
                                                          : PathState::Missing})
          .first->second.IsLeft = true;
      Done.resize(StringRef(Done).rsplit('/').first.size());
    } else if (Next == "/proc/self" || Next == "/proc/thread-self") {
      Done = "/proc/" + std::to_string(Process);
    } else if (!Name.empty() && Name != ".") {
      std::string Target = Followed < MostLinks ? linkTarget(Next) : "";
      if (Target.empty()) {
        Done = Next;
      } else {
        ++Followed;
        HasLinks |= !Next.starts_with("/lib") && !Next.starts_with("/usr/") &&
                    !isVirtual(Next);
        if (!isVirtual(Next))
          Seen.Paths.try_emplace(Next, PathUse{PathState::Present});
        Left = Target + "/" + Left;
        Done.resize(Target.starts_with('/') ? 0 : Done.size());
      }
    }
    Path = std::move(Left);
  }
  return Done.empty() ? "/" : Done;
}

const std::string &CallReader::touch(uint32_t Process, const std::string &Path,
                                     Effect What, bool IsLoaders) {
  // These two hold links that differ from one process to the next.
  auto [Spelling, IsNew] = Resolved.try_emplace(Path);
  if (IsNew || Path.starts_with("/proc/") || Path.starts_with("/dev/"))
    Spelling->second = resolve(Process, Path);
  const std::string &Real = Spelling->second;
  if (isVirtual(Real)) {
    // The C library counts the processors by the other files in that folder.
    Seen.AsksAboutProcessor |= Real == "/proc/cpuinfo" ||
                               Real.starts_with("/sys/devices/system/cpu/cpu");
    return Real;
  }

  auto [Known, IsFirst] = Seen.Paths.try_emplace(Real);
  PathUse &Use = Known->second;
  if (std::optional<FileStatus> Status =
          IsFirst ? statusOf(Real) : std::nullopt)
    Use = {.State = PathState::Present,
           .Modified =
               static_cast<uint64_t>(Status->IsRegular ? Status->Modified : 0)};
  Use.IsLoaders = IsLoaders && (IsFirst || Use.IsLoaders);
  if (Use.State == PathState::Output || Use.IsRead || What == Effect::Probes)
    return Real;

  // An earlier call may have removed it.
  bool Exists = Use.State == PathState::Present &&
                (IsFirst || Use.IsLoaded || statusOf(Real));
  // Such as a lock file: an empty one is as good as none.
  if (struct stat Status = {}; What == Effect::ReadsOrMakes && Exists &&
                               stat(Real.c_str(), &Status) == 0 &&
                               S_ISREG(Status.st_mode) && Status.st_size == 0)
    Exists = false;
  if (What == Effect::Loads || (What == Effect::Reads && IsLoaders))
    Use.IsLoaded |= Exists;
  else if (What == Effect::Reads || (Exists && What == Effect::ReadsOrMakes))
    Use.IsRead = Exists;
  else if (Exists && What == Effect::Appends)
    Use.IsWritten = true;
  else if (!Use.IsLoaded &&
           (Exists ? What != Effect::MakesNew : What != Effect::ReplacesOld))
    Use.State = PathState::Output;
  return Real;
}

bool CallReader::isFromLoader(const seccomp_notif &Call) {
  auto [Known, IsNew] = Loaders.try_emplace(Call.pid);
  if (IsNew) {
    uint64_t Pairs[64][2] = {};
    int File = open(("/proc/" + std::to_string(Call.pid) + "/auxv").c_str(),
                    O_RDONLY | O_CLOEXEC);
    if (::read(File, Pairs, sizeof(Pairs)) > 0)
      for (auto [Key, Value] : Pairs)
        Known->second = Key == AT_BASE ? Value : Known->second;
    close(File);
  }
  // Libraries are mapped below it.
  constexpr uint64_t LargestLoader = 1 << 19;
  return Known->second &&
         Call.data.instruction_pointer - Known->second < LargestLoader;
}

void CallReader::start(uint32_t Process, const std::string &Path) {
  const std::string &Real = touch(Process, Path, Effect::Loads);
  struct stat Status = {};
  if (stat(Real.c_str(), &Status) != 0)
    return;
  if (!Seen.Started.insert(Real).second)
    Seen.Restarted.insert(Real);
  else if (!IsPrivileged)
    HasRefusal |= (Status.st_mode & (S_ISUID | S_ISGID)) ||
                  getxattr(Real.c_str(), "security.capability", nullptr, 0) > 0;
}

void CallReader::list(const std::string &Folder) {
  if (!Folder.starts_with('/') || isVirtual(Folder) ||
      Seen.Listed.contains(Folder) || Seen.isOutput(Folder))
    return;
  Seen.Listed[Folder] = namesIn(Folder);
}

void CallReader::useSocket(const seccomp_notif &Call, bool Binds) {
  // Without `bind`, `listen` takes any free port.
  if (Call.data.nr == SYS_listen) {
    Bound.emplace();
    return;
  }
  union {
    sockaddr Any;
    sockaddr_un Local;
    sockaddr_in Short;
    sockaddr_in6 Long;
    char Bytes[sizeof(sockaddr_un) + 1];
  } Address = {.Bytes = {}};
  size_t Size =
      readMemory(Call.pid, Call.data.args[1],
                 {Address.Bytes,
                  std::min<size_t>(Call.data.args[2], sizeof(sockaddr_un))});
  std::string Name;
  bool IsOwn = false;
  if (Address.Any.sa_family == AF_UNIX && Size > sizeof(sa_family_t)) {
    Name.assign(Address.Local.sun_path, Size - sizeof(sa_family_t));
    if (Name[0] != '\0') {
      Name = touch(Call.pid, absolute(Call.pid, AT_FDCWD, Name.c_str()),
                   Binds ? Effect::MakesNew : Effect::Probes);
      // The C library asks these by itself, about users and for its log.
      IsOwn =
          !statusOf(Name) ||
          llvm::any_of(
              ArrayRef<StringRef>{"/run/nscd/", "/run/systemd/", "/dev/log"},
              [&](StringRef Place) { return StringRef(Name).contains(Place); });
    }
    IsOwn |= Bound.contains(Name);
  } else if (Address.Any.sa_family == AF_INET) {
    uint32_t Host = ntohl(Address.Short.sin_addr.s_addr);
    IsOwn = Bound.contains("") && (Host >> 24 == 127 || Host == 0);
  } else if (Address.Any.sa_family == AF_INET6) {
    IsOwn = Bound.contains("") && IN6_IS_ADDR_LOOPBACK(&Address.Long.sin6_addr);
  } else {
    return;
  }
  if (Binds)
    Bound.insert(Name);
  else if (!IsOwn)
    Seen.Gap = "it talks to a server that it has not started";
}

bool CallReader::read(const seccomp_notif &Call) {
  using enum CallRole;
  const auto *Known = llvm::find_if(
      PathCalls, [&](const PathCall &C) { return C.Number == Call.data.nr; });
  if (Call.data.arch != OwnArchitecture || Known == std::end(PathCalls)) {
    Seen.Gap = "it runs a program for another processor";
    return false;
  }
  // A script's interpreter is started without a call that names it.
  if (Starting.erase(Call.pid)) {
    Loaders.erase(Call.pid);
    if (std::string Program = linkTarget("/proc/" + Twine(Call.pid) + "/exe");
        !Program.empty())
      Seen.Started.insert(touch(Call.pid, Program, Effect::Loads));
  }
  const CallRole Role = Known->Role;
  if (Role == Starts)
    Starting.insert(Call.pid);
  else if (Role == Hides)
    Seen.Gap =
        "it uses io_uring, a mount or another root, which hide its files";
  else if (Role == Lists)
    list(folderOf(Call.pid, static_cast<int>(Call.data.args[0])));
  else if (Role == Binds || Role == Connects)
    useSocket(Call, Role == Binds);
  else if (Role == Filters)
    HasRefusal |= Call.data.args[0] == SECCOMP_SET_MODE_FILTER &&
                  (Call.data.args[1] & SECCOMP_FILTER_FLAG_NEW_LISTENER);

  int Folder = AT_FDCWD;
  for (auto [Position, Letter] : llvm::enumerate(Known->Arguments)) {
    if (Letter == 'd')
      Folder = static_cast<int>(Call.data.args[Position]);
    std::optional<std::string> Path =
        Letter == 'p' ? textAt(Call.pid, Call.data.args[Position])
                      : std::nullopt;
    // An empty path stands for a file that is open already.
    if (!Path || (Path->empty() && Role != Starts))
      continue;
    if (*Path == ProbeRequest && Role == Opens)
      return true;
    std::string Full = absolute(Call.pid, Folder, *Path);
    uint64_t Flags = Call.data.args[Position + 1];
    if (Role == OpensIndirectly)
      readMemory(Call.pid, Flags, {reinterpret_cast<char *>(&Flags), 8});
    bool IsLast = Position + 1 == Known->Arguments.size();
    if (Role == Starts)
      start(Call.pid, Full);
    else if (Role == Opens || Role == OpensIndirectly)
      touch(Call.pid, Full, effectOfOpen(Flags), isFromLoader(Call));
    else if (Role == Looks || Role == Removes)
      touch(Call.pid, Full, Effect::Probes, isFromLoader(Call));
    else if (Role == Links && IsLast)
      // It replaces a symbolic link, and leaves alone where that leads.
      touch(Call.pid, Full,
            linkTarget(Full).empty() ? Effect::Replaces : Effect::Probes);
    else
      touch(Call.pid, Full,
            Role == Creates    ? Effect::Replaces
            : Role == MakesNew ? Effect::MakesNew
                               : Effect::Reads);
  }
  if (Role == Links || (Role == Removes && HasLinks))
    Resolved.clear();
  return false;
}

} // namespace tia
