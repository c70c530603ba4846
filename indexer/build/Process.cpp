#include "indexer/build/Process.h"
#include <chrono>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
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

static Strings environmentFor(const Command &Run) {
  Strings Variables;
  for (char **Variable = environ; *Variable; ++Variable)
    if (!Run.Environment.contains(StringRef(*Variable).split('=').first.str()))
      Variables.emplace_back(*Variable);
  for (const auto &[Name, Value] : Run.Environment)
    if (Value)
      Variables.push_back(Name + "=" + *Value);
  return Variables;
}

static std::vector<char *> pointersTo(Strings &Words) {
  std::vector<char *> Pointers;
  for (std::string &Word : Words)
    Pointers.push_back(Word.data());
  Pointers.push_back(nullptr);
  return Pointers;
}

static int spawn(pid_t &Child, const Command &Run, const RunOptions &Options,
                 int Pipe) {
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_adddup2(&Actions, Pipe, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&Actions, STDIN_FILENO, "/dev/null", O_RDWR,
                                   0);
  posix_spawn_file_actions_adddup2(
      &Actions, Options.DropErrorOutput ? STDIN_FILENO : STDOUT_FILENO,
      STDERR_FILENO);
  if (!Run.Directory.empty())
    posix_spawn_file_actions_addchdir_np(&Actions, Run.Directory.c_str());
  Strings Words = Run.Words, Variables = environmentFor(Run);
  int Status =
      posix_spawnp(&Child, Words[0].c_str(), &Actions, nullptr,
                   pointersTo(Words).data(), pointersTo(Variables).data());
  posix_spawn_file_actions_destroy(&Actions);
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
    return failure("cannot start " + Run.Words[0] + ": " + strerror(Status));

  Outcome Result;
  pollfd Source{Pipe[0], POLLIN, 0};
  auto ReadSome = [&](int WaitMilliseconds) {
    char Chunk[1 << 16];
    if (poll(&Source, 1, WaitMilliseconds) <= 0)
      return false;
    ssize_t Size = read(Source.fd, Chunk, sizeof(Chunk));
    if (Size <= 0)
      Source.fd = -1;
    else if (Options.OnOutput)
      Options.OnOutput(StringRef(Chunk, Size));
    else
      Result.Output.append(Chunk, Size);
    return Size > 0;
  };

  // The end of the process counts, not the end of its output: a daemon that it
  // started may hold the pipe for ever.
  auto Start = std::chrono::steady_clock::now();
  for (useconds_t Pause = 50; waitpid(Child, &Status, WNOHANG) == 0;) {
    if (Source.fd >= 0)
      ReadSome(50);
    else
      usleep(Pause = std::min<useconds_t>(Pause * 2, 20000));
    std::chrono::duration<double> Age =
        std::chrono::steady_clock::now() - Start;
    if (Options.TimeoutSeconds > 0 && Age.count() > Options.TimeoutSeconds) {
      Result.TimedOut = true;
      kill(Child, SIGKILL);
    }
  }
  // At most a full pipe is left, and a pipe holds 1 MiB at most.
  for (int Chunks = 0; Chunks < 16 && ReadSome(0);)
    ++Chunks;
  close(Pipe[0]);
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
