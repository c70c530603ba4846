#include "selector/run/launcher/Child.h"
#include "selector/run/launcher/ProcessStatus.h"
#include "support/Strings.h"
#include "llvm/ADT/STLExtras.h"
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tia {

namespace {

using Clock = std::chrono::steady_clock;

/// Those that it waits for, and those that were blocked when it started.
sigset_t Held, Inherited;
bool AreHeld = false;

void takeStatus(int Status, StepEnd &End) {
  End.Signal = WIFSIGNALED(Status) ? WTERMSIG(Status) : 0;
  End.ExitCode = WIFEXITED(Status) ? WEXITSTATUS(Status) : 0;
}

/// Gives 0 at the deadline.
int nextSignal(Clock::time_point Deadline) {
  auto Left = std::max(Deadline - Clock::now(), Clock::duration());
  timespec Wait{static_cast<time_t>(Left / std::chrono::seconds(1)),
                static_cast<long>((Left % std::chrono::seconds(1)).count())};
  int Signal = sigtimedwait(&Held, nullptr, &Wait);
  // After SIGSTOP and SIGCONT, the wait only has to begin again.
  return Signal > 0 ? Signal : errno == EINTR ? SIGCHLD : 0;
}

/// Gives whether there were any.
bool signalDescendants(int Signal) {
  std::multimap<pid_t, pid_t> Children;
  std::error_code Code;
  for (std::filesystem::directory_iterator It("/proc", Code), End;
       !Code && It != End; It.increment(Code))
    if (pid_t Process = 0;
        llvm::to_integer(It->path().filename().native(), Process, 10))
      if (ProcessStatus Own = statusOfProcess(Process); !Own.IsZombie)
        Children.emplace(Own.Parent, Process);
  std::vector<pid_t> Found = {getpid()};
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (auto [Parent, Child] :
         llvm::make_range(Children.equal_range(Found[Next]))) {
      Found.push_back(Child);
      kill(Child, Signal);
    }
  return Found.size() > 1;
}

void endDescendants() {
  using namespace std::chrono_literals;
  auto Start = Clock::now();
  // One that belongs to another user cannot be ended.
  for (int Signal = SIGTERM;
       signalDescendants(Signal) && Clock::now() - Start < 3s;
       Signal = Clock::now() - Start < 1s ? 0 : SIGKILL) {
    nextSignal(Clock::now() + 20ms);
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
}

/// Gives an error number, or 0.
int start(const Strings &Words, pid_t &Child) {
  std::vector<char *> Arguments = pointersTo(Words);
  volatile int Problem = 0;
  Child = vfork(); // NOLINT(bugprone-unsafe-functions)
  if (Child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &Inherited, nullptr);
    execvp(Arguments[0], Arguments.data());
    Problem = errno;
    _exit(127);
  }
  return Child < 0 ? errno : Problem;
}

} // namespace

void holdSignals() {
  if (std::exchange(AreHeld, true))
    return;
  sigemptyset(&Held);
  for (int Signal :
       {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD}) {
    // A blocked signal arrives even if it is ignored.
    struct sigaction Action = {};
    if (sigaction(Signal, nullptr, &Action);
        Action.sa_handler != SIG_IGN || Signal == SIGTERM)
      sigaddset(&Held, Signal);
  }
  sigprocmask(SIG_BLOCK, &Held, &Inherited);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

bool runChild(const Strings &Words, uint64_t TimeoutMicroseconds,
              OnTermination Policy, StepEnd &End) {
  using namespace std::chrono_literals;
  // Orphans then stay among the descendants.
  if (Policy == OnTermination::EndAll)
    prctl(PR_SET_CHILD_SUBREAPER, 1);
  auto Start = Clock::now();
  pid_t Child = 0;
  if (int Problem = start(Words, Child)) {
    End.StartError = "cannot start " + Words[0] + ": " + strerror(Problem);
    End.ExitCode = 127;
    return false;
  }

  auto Never = Start + 100000h;
  auto Deadline = TimeoutMicroseconds
                      ? Start + std::chrono::microseconds(TimeoutMicroseconds)
                      : Never;
  bool IsTold = false;
  int Status = 0;
  for (pid_t Ended = 0; (Ended = waitpid(-1, &Status, WNOHANG)) != Child;) {
    // Another thread may take SIGCHLD, so it also looks now and then.
    int Signal =
        Ended > 0 ? SIGCHLD : nextSignal(std::min(Deadline, Clock::now() + 1s));
    if (Clock::now() >= Deadline) {
      End.TimedOut = !IsTold;
      signalDescendants(SIGKILL);
      Deadline = Never;
    }
    if (Signal == 0 || Signal == SIGCHLD)
      continue;
    bool IsTermination = llvm::is_contained({SIGTERM, SIGINT, SIGHUP}, Signal);
    if (IsTermination && Policy == OnTermination::EndAll) {
      Signal = SIGTERM;
      Deadline = std::min(Deadline, Clock::now() + 3s);
    }
    IsTold |= IsTermination;
    kill(Child, Signal);
  }
  End.Microseconds = (Clock::now() - Start) / 1us;
  takeStatus(Status, End);
  if (Policy == OnTermination::EndAll && (IsTold || End.Signal))
    endDescendants();
  return IsTold;
}

StepEnd inCopies(size_t Count, llvm::function_ref<StepEnd(size_t)> Work) {
  std::vector<pid_t> Copies;
  while (Copies.size() < Count)
    if (Copies.emplace_back(fork()) == 0) {
      prctl(PR_SET_PDEATHSIG, SIGTERM);
      endLike(Work(Copies.size() - 1));
    }
  StepEnd Verdict;
  for (pid_t &Copy : Copies) {
    int Status = SIGABRT;
    while (Copy > 0 && waitpid(Copy, &Status, WNOHANG) == 0)
      if (int Signal = nextSignal(Clock::now() + std::chrono::seconds(1));
          Signal != 0 && Signal != SIGCHLD)
        for (pid_t Other : Copies)
          if (Other > 0)
            kill(Other, Signal);
    Copy = 0;
    if (!Verdict.ExitCode && !Verdict.Signal)
      takeStatus(Status, Verdict);
  }
  return Verdict;
}

void endLike(const StepEnd &End) {
  if (auto Signal = static_cast<int>(End.Signal)) {
    // The core dump that matters is the child's.
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(Signal, SIG_DFL);
    sigset_t Own;
    sigemptyset(&Own);
    sigaddset(&Own, Signal);
    sigprocmask(SIG_UNBLOCK, &Own, nullptr);
    raise(Signal);
  }
  _exit(static_cast<int>(End.ExitCode));
}

void become(const Strings &Words) {
  if (AreHeld)
    sigprocmask(SIG_SETMASK, &Inherited, nullptr);
  execvp(Words[0].c_str(), pointersTo(Words).data());
  perror(Words[0].c_str());
  // Not an exit status, which an entry that is meant to fail would accept.
  endLike({.Signal = SIGABRT});
}

} // namespace tia
