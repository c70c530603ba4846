#include "support/Process.h"
#include "support/Strings.h"
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tia {

std::string Outcome::describe() const {
  if (TimedOut)
    return "timed out";
  if (Signal)
    return std::string("was killed: ") + strsignal(Signal);
  return "exited with status " + std::to_string(ExitCode);
}

static std::atomic<int> Caught;
static std::atomic<bool> IsGuarded;

static void handleInterrupts(void (*Handler)(int)) {
  // A shell starts a background job with SIGINT ignored, and nohup SIGHUP.
  for (int Signal : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(Signal, Handler) == SIG_IGN)
      std::signal(Signal, SIG_IGN);
}

InterruptGuard::InterruptGuard() {
  IsGuarded = true;
  handleInterrupts([](int Signal) { Caught = Signal; });
}

InterruptGuard::~InterruptGuard() {
  handleInterrupts(SIG_DFL);
  IsGuarded = false;
}

int interruption() { return Caught; }

static Strings environmentFor(const Command &Run) {
  Strings Variables;
  for (char **Variable = environ; *Variable; ++Variable)
    if (StringRef Name = StringRef(*Variable).split('=').first;
        !Run.Environment.contains(Name.str()) && !isStoreVariable(Name))
      Variables.emplace_back(*Variable);
  for (const auto &[Name, Value] : Run.Environment)
    if (Value)
      Variables.push_back(Name + "=" + *Value);
  return Variables;
}

/// Gives an error number, or 0. posix_spawn cannot make a child die with tia,
/// and a test that outlives a cancelled job may hold ports and files.
static int spawn(pid_t &Child, const Command &Run, const RunOptions &Options,
                 int Pipe) {
  Strings Words = Run.line(), Variables = environmentFor(Run);
  std::vector<char *> Arguments = pointersTo(Words),
                      Environment = pointersTo(Variables);
  const char *Directory = Run.Directory.empty() ? "." : Run.Directory.c_str();
  volatile int Status = 0;
  Child = vfork(); // NOLINT(bugprone-unsafe-functions)
  if (Child == 0) {
    int Nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(Pipe, STDOUT_FILENO);
    dup2(Options.DropErrorOutput ? Nothing : STDOUT_FILENO, STDERR_FILENO);
    dup2(Nothing, STDIN_FILENO);
    if (chdir(Directory) == 0)
      execvpe(Arguments[0], Arguments.data(), Environment.data());
    Status = errno;
    _exit(127);
  }
  if (Child < 0)
    return errno;
  if (Status != 0)
    waitpid(Child, nullptr, 0);
  return Status;
}

Expected<Outcome> runProcess(const Command &Run, const RunOptions &Options) {
  int Pipe[2];
  pid_t Child = 0;
  int Status = pipe2(Pipe, O_CLOEXEC) == 0 ? 0 : errno;
  if (Status == 0) {
    Status = spawn(Child, Run, Options, Pipe[1]);
    close(Pipe[1]);
    if (Status != 0)
      close(Pipe[0]);
  }
  if (Status != 0)
    return failure("cannot start " + Run.line()[0] + ": " + strerror(Status));

  Outcome Result;
  // The end of the process counts, not the end of its output: a daemon that it
  // started may hold the pipe for ever.
  pollfd Sources[] = {
      {Pipe[0], POLLIN, 0},
      {static_cast<int>(syscall(SYS_pidfd_open, Child, 0)), POLLIN, 0}};
  pollfd &Source = Sources[0], &End = Sources[1];
  auto ReadSome = [&](int WaitMilliseconds) {
    char Chunk[1 << 16];
    if (poll(Sources, 2, WaitMilliseconds) <= 0 || !Source.revents)
      return false;
    ssize_t Size = read(Source.fd, Chunk, sizeof(Chunk));
    if (Size <= 0)
      Source.fd = -1;
    else if (Options.OnOutput)
      Options.OnOutput(StringRef(Chunk, Size));
    else
      Result.Output.append(Chunk, Size);
    // A test program flushes each line, and pays for waking a reader.
    if (WaitMilliseconds && Size < 4096)
      poll(&End, 1, 1);
    return Size > 0;
  };

  auto Start = std::chrono::steady_clock::now();
  bool IsTold = false;
  while (waitpid(Child, &Status, WNOHANG) == 0) {
    // Before Linux 5.3, nothing tells of the end.
    ReadSome(End.fd < 0 ? 2 : 50);
    std::chrono::duration<double> Age =
        std::chrono::steady_clock::now() - Start;
    if (Options.TimeoutSeconds > 0 && Age.count() > Options.TimeoutSeconds) {
      Result.TimedOut = true;
      kill(Child, SIGKILL);
    }
    if (IsGuarded && Caught && !std::exchange(IsTold, true))
      kill(Child, SIGTERM);
  }
  // At most a full pipe is left, and a pipe holds 1 MiB at most.
  for (int Chunks = 0; Chunks < 16 && ReadSome(0);)
    ++Chunks;
  close(Pipe[0]);
  close(End.fd);
  Result.Signal = WIFSIGNALED(Status) ? WTERMSIG(Status) : 0;
  Result.ExitCode = WIFEXITED(Status) ? WEXITSTATUS(Status) : 0;
  return Result;
}

std::optional<std::string> outputOf(const Command &Run) {
  std::optional<Outcome> Result =
      llvm::expectedToOptional(runProcess(Run, {.DropErrorOutput = true}));
  if (!Result || !Result->succeeded())
    return std::nullopt;
  return std::move(Result->Output);
}

} // namespace tia
