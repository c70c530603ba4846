#include "selector/watch/Watch.h"
#include "selector/watch/SystemCalls.h"
#include "llvm/Support/MemoryBuffer.h"
#include <cstring>
#include <fcntl.h>
#include <future>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace tia {

namespace {

struct Filter {
  /// The descriptor to listen on, or the negative of an error number.
  int Listener = -1;
  pid_t Thread = 0;
  /// Set-user-ID programs keep working.
  bool IsPrivileged = false;
  /// Only a fatal signal interrupts a call that tia has begun to read.
  bool IsPatient = false;
};

Filter filterThisThread(std::vector<sock_filter> &Code) {
  // From Linux 5.19 on.
  constexpr unsigned WaitKillable = 1 << 5;
  sock_fprog Program{static_cast<uint16_t>(Code.size()), Code.data()};
  Filter Result{-1, gettid(), true, true};
  for (;;) {
    // Before Linux 5.16, a filter would also slow down all memory accesses.
    Result.Listener = static_cast<int>(syscall(
        SYS_seccomp, SECCOMP_SET_MODE_FILTER,
        SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
            (Result.IsPatient ? WaitKillable : 0),
        &Program));
    if (Result.Listener >= 0)
      return Result;
    Result.Listener = -errno;
    if (errno == EINVAL && std::exchange(Result.IsPatient, false))
      continue;
    if (errno != EACCES || !std::exchange(Result.IsPrivileged, false) ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
      return Result;
  }
}

/// Whether the call was still waiting.
bool letContinue(int Listener, const seccomp_notif &Call) {
  seccomp_notif_resp Reply{Call.id, 0, 0, SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  return ioctl(Listener, SECCOMP_IOCTL_NOTIF_SEND, &Reply) == 0;
}

/// Without a listener, their calls would fail. So a process of its own lets
/// them through, and ends with the last of them.
void keepServing(int Listener) {
  if (fork() != 0)
    return;
  setsid();
  dup2(Listener, 0);
  syscall(SYS_close_range, 1, ~0U, 0);
  for (pollfd Source{0, POLLIN, 0};
       poll(&Source, 1, -1) < 0 || Source.revents == POLLIN;)
    if (seccomp_notif Call{}; ioctl(0, SECCOMP_IOCTL_NOTIF_RECV, &Call) == 0)
      letContinue(0, Call);
  _exit(0);
}

class Supervisor {
public:
  Supervisor(Filter Installed, Observed &Seen,
             llvm::function_ref<void(Interference)> OnInterference)
      : Installed(Installed), Listener(Installed.Listener), Seen(Seen),
        Calls(Seen, Installed.IsPrivileged), OnInterference(OnInterference) {
    // From Linux 6.6 on, this hands the processor straight back and forth.
    constexpr uint64_t SynchronousWakeUp = 1;
    ioctl(Listener, _IOW(SECCOMP_IOC_MAGIC, 4, uint64_t), SynchronousWakeUp);
  }

  void serveUntil(int Finished) {
    for (pollfd Sources[] = {{Listener, POLLIN, 0}, {Finished, POLLIN, 0}};
         poll(Sources, 2, -1) < 0 || !Sources[1].revents;)
      if (Sources[0].revents & POLLIN)
        serveOne();
  }

  /// A test need not wait for the children that it has killed.
  void finish() {
    auto Deadline =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(250);
    pollfd Source{Listener, POLLIN, 0};
    while (std::chrono::steady_clock::now() < Deadline &&
           !(Source.revents & POLLHUP))
      if (poll(&Source, 1, 50) > 0 && (Source.revents & POLLIN))
        serveOne();
    if (!(Source.revents & POLLHUP)) {
      Seen.Gap = "it leaves a process running";
      keepServing(Listener);
    }
    close(Listener);
    readProbes();
  }

private:
  void serveOne() {
    seccomp_notif Call{};
    if (ioctl(Listener, SECCOMP_IOCTL_NOTIF_RECV, &Call) != 0)
      return;
    // The kernel numbers the calls, and withdraws one that a signal interrupts.
    if (std::optional<uint64_t> Last = std::exchange(LastId, Call.id);
        Last && Call.id != *Last + 1)
      interfere(Interference::Interrupted);
    if (constexpr size_t Many = 20000; ++Served == Many)
      interfere(Interference::Slowed);
    if ((static_cast<pid_t>(Call.pid) == Installed.Thread ||
         !Calls.read(Call) || !handOutFile(Call)) &&
        !letContinue(Listener, Call) && !Installed.IsPatient)
      interfere(Interference::Interrupted);
    if (Calls.HasRefusal)
      interfere(Interference::Refused);
  }

  void interfere(Interference Level) {
    if (Level <= Worst)
      return;
    OnInterference(Worst = Level);
    if (Level == Interference::Interrupted)
      Seen.Gap = "a signal interrupted one of its system calls";
    else if (Level == Interference::Refused)
      Seen.Gap = "it starts a set-user-ID program, or watches system calls "
                 "itself";
  }

  bool handOutFile(const seccomp_notif &Call) {
    int File = memfd_create("tia-probes", MFD_CLOEXEC);
    seccomp_notif_addfd Gift{Call.id, 0, static_cast<uint32_t>(File), 0,
                             O_CLOEXEC};
    seccomp_notif_resp Reply{Call.id,
                             ioctl(Listener, SECCOMP_IOCTL_NOTIF_ADDFD, &Gift)};
    if (File >= 0)
      Files.push_back(File);
    if (Reply.val < 0)
      Seen.Gap = std::string("one of its processes cannot share its probes: ") +
                 strerror(errno);
    return Reply.val >= 0 &&
           ioctl(Listener, SECCOMP_IOCTL_NOTIF_SEND, &Reply) == 0;
  }

  void readProbes() {
    for (int File : Files) {
      auto Content = llvm::MemoryBuffer::getOpenFile(
          File, "", -1, /*RequiresNullTerminator=*/false);
      close(File);
      if (!Content || !addBlocks((*Content)->getBuffer()))
        Seen.Gap = "one of its processes could not share its probes";
    }
  }

  bool addBlocks(StringRef Bytes) {
    bool IsShared = false;
    for (ProbeHeader Head; Bytes.size() >= sizeof(Head);
         Bytes = Bytes.substr(Head.Size)) {
      std::memcpy(&Head, Bytes.data(), sizeof(Head));
      if (Head.Size < sizeof(Head) || !(IsShared |= Head.IsShared != 0))
        return false;
      StringRef Own = Bytes.slice(sizeof(Head), Head.Size).rtrim('\0');
      Seen.addProbes(Head.Unit,
                     {reinterpret_cast<const Probe *>(Own.data()), Own.size()});
    }
    return IsShared;
  }

  const Filter Installed;
  const int Listener;
  Observed &Seen;
  CallReader Calls;
  llvm::function_ref<void(Interference)> OnInterference;
  Interference Worst = Interference::None;
  std::optional<uint64_t> LastId;
  size_t Served = 0;
  std::vector<int> Files;
};

} // namespace

Error watch(llvm::function_ref<void()> Start, Observed &Seen,
            llvm::function_ref<void(Interference)> OnInterference) {
  std::vector<sock_filter> Code = systemCallFilter();
  if (Code.empty())
    return failure("watching needs an x86-64 or AArch64 processor");
  int Finished = eventfd(0, EFD_CLOEXEC);
  if (Finished < 0)
    return failure(Twine("tia cannot watch it: ") + strerror(errno));

  // A filter belongs to one thread and to what that starts.
  std::promise<Filter> Ready;
  std::future<Filter> Later = Ready.get_future();
  std::thread Starter([&] {
    Filter Own = filterThisThread(Code);
    Ready.set_value(Own);
    if (Own.Listener >= 0) {
      // These two calls show whether the test's first or last one is missing.
      std::ignore = access("/", F_OK);
      Start();
      std::ignore = access("/", F_OK);
    }
    eventfd_write(Finished, 1);
  });
  Filter Installed = Later.get();
  Supervisor Watcher(Installed, Seen, OnInterference);
  Watcher.serveUntil(Finished);
  // The thread makes calls even as it ends, so it is served to the last.
  if (Installed.Listener >= 0)
    Watcher.finish();
  Starter.join();
  close(Finished);
  if (Installed.Listener < 0)
    return failure(Twine("the kernel does not let tia watch a test: ") +
                   strerror(-Installed.Listener) +
                   ". That needs Linux 5.9 or later, and a sandbox that allows "
                   "seccomp notifications");
  return Error::success();
}

} // namespace tia
