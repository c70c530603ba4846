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

/// Gives the descriptor to listen on, or the negative of an error number.
int filterThisThread(std::vector<sock_filter> &Code) {
  sock_fprog Filter{static_cast<uint16_t>(Code.size()), Code.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
    return -errno;
  // Before Linux 5.16, a filter would also slow down all memory accesses.
  long Listener =
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
              SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
              &Filter);
  return Listener < 0 ? -errno : static_cast<int>(Listener);
}

void letContinue(int Listener, const seccomp_notif &Call) {
  seccomp_notif_resp Reply{Call.id, 0, 0, SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  ioctl(Listener, SECCOMP_IOCTL_NOTIF_SEND, &Reply);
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
  Supervisor(int Listener, pid_t Starter, Observed &Seen)
      : Listener(Listener), Starter(Starter), Seen(Seen), Calls(Seen) {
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
        std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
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
    if (static_cast<pid_t>(Call.pid) == Starter || !Calls.read(Call) ||
        !handOutFile(Call))
      letContinue(Listener, Call);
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

  int Listener;
  pid_t Starter;
  Observed &Seen;
  CallReader Calls;
  std::vector<int> Files;
};

} // namespace

Error watch(llvm::function_ref<void()> Start, Observed &Seen) {
  std::vector<sock_filter> Code = systemCallFilter();
  if (Code.empty())
    return failure("tracing needs an x86-64 or AArch64 processor.");
  int Finished = eventfd(0, EFD_CLOEXEC);
  if (Finished < 0)
    return failure(Twine("cannot watch a test: ") + strerror(errno) + ".");
  // A filter belongs to one thread and to what that starts.
  std::promise<std::pair<int, pid_t>> Ready;
  auto Installed = Ready.get_future();
  std::thread Starter([&] {
    int Listener = filterThisThread(Code);
    Ready.set_value({Listener, gettid()});
    if (Listener >= 0)
      Start();
    eventfd_write(Finished, 1);
  });
  auto [Listener, Thread] = Installed.get();
  Supervisor Watcher(Listener, Thread, Seen);
  Watcher.serveUntil(Finished);
  // The thread makes calls even as it ends, so it is served to the last.
  if (Listener >= 0)
    Watcher.finish();
  Starter.join();
  close(Finished);
  if (Listener < 0)
    return failure(Twine("the kernel does not let tia watch a test: ") +
                   strerror(-Listener) +
                   ". Tracing needs Linux 5.9 or later, and a sandbox that "
                   "allows seccomp notifications.");
  return Error::success();
}

} // namespace tia
