#include "selector/run/launcher/Client.h"
#include "indexer/systems/ExecCommand.h"
#include "selector/run/launcher/Callers.h"
#include "selector/run/launcher/Capture.h"
#include "selector/run/launcher/Child.h"
#include "selector/run/launcher/Job.h"
#include "support/Process.h"
#include "support/Strings.h"
#include "llvm/ADT/STLExtras.h"
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tia {

namespace {

using namespace std::chrono_literals;

/// Whoever asks for a list or for help wants the output.
bool asksForText(StringRef Word) {
  StringRef Option = Word.split('=').first;
  return Option.starts_with("-") &&
         (Option.contains("list") || Option.contains("help") ||
          llvm::is_contained({"-h", "-l", "-ltc", "-lts", "--version"},
                             Option));
}

/// Takes the store's variables out of this process's environment.
Strings takeStoreVariables() {
  Strings Taken;
  for (char **Setting = environ; *Setting; ++Setting)
    if (isStoreVariable(*Setting))
      Taken.emplace_back(*Setting);
  for (StringRef Setting : Taken)
    unsetenv(Setting.split('=').first.str().c_str());
  return Taken;
}

/// The runner's variables, and not those that are meant for one test.
Strings helperEnvironment(const ExecRequest &Request, Strings ForStore) {
  Strings Settings = wordsOfProcess(Request.Owner, "environ");
  llvm::erase_if(Settings, [](StringRef S) { return S.starts_with("TIA_"); });
  llvm::copy_if(Request.Environment, std::back_inserter(Settings),
                [](StringRef S) { return S.starts_with("TIA_"); });
  llvm::append_range(Settings, ForStore);
  return Settings;
}

/// It is no descendant, so that a runner that ends this test leaves it alone.
void startHelper(const std::string &TiaProgram, int Listener,
                 const Strings &Environment) {
  std::vector<char *> Settings = pointersTo(Environment);
  if (pid_t Child = fork()) {
    waitpid(Child, nullptr, 0);
    return;
  }
  if (setsid() < 0 || fork() != 0)
    _exit(0);
  dup2(dup(Listener), HelperSocket);
  for (int Nothing = open("/dev/null", O_RDWR), Own = 0; Own < HelperSocket;
       ++Own)
    dup2(Nothing, Own);
  syscall(SYS_close_range, HelperSocket + 1, ~0U, 0);
  execle(TiaProgram.c_str(), TiaProgram.c_str(), "exec-helper", nullptr,
         Settings.data());
  _exit(1);
}

/// Whoever gets the name first calls Start. Gives -1 if there is no helper.
int connectToHelper(const std::string &Name,
                    llvm::function_ref<void(int Listener)> Start) {
  // Such a name has no file, and is free again when the helper ends.
  sockaddr_un Address{AF_UNIX, {}};
  Name.copy(Address.sun_path + 1, sizeof(Address.sun_path) - 1);
  const auto *Place = reinterpret_cast<const sockaddr *>(&Address);
  for (int Attempt = 0; Attempt < 100; ++Attempt) {
    int Socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (Socket < 0 || connect(Socket, Place, sizeof(Address)) == 0)
      return Socket;
    bool IsFirst = bind(Socket, Place, sizeof(Address)) == 0 &&
                   listen(Socket, SOMAXCONN) == 0;
    int Own = IsFirst ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    if (IsFirst && connect(Own, Place, sizeof(Address)) == 0)
      Start(Socket);
    close(Socket);
    if (IsFirst)
      return Own;
    std::this_thread::sleep_for(1ms);
  }
  return -1;
}

enum class InputState : uint8_t {
  Empty,
  /// A pipe with a writer that has not written yet.
  Open,
  HasData
};

InputState stateOfInput() {
  struct stat Status = {};
  int Waiting = 0;
  if (fstat(STDIN_FILENO, &Status) != 0 || S_ISCHR(Status.st_mode))
    return InputState::Empty;
  if (ioctl(STDIN_FILENO, FIONREAD, &Waiting) == 0 && Waiting > 0)
    return InputState::HasData;
  pollfd Source{STDIN_FILENO, POLLIN, 0};
  return poll(&Source, 1, 0) > 0 ? InputState::Empty : InputState::Open;
}

/// It returns if the command is to run as it is.
void followHelper(Channel &Helper, const ExecRequest &Request) {
  using Clock = Channel::Clock;
  Clock::time_point Start = Clock::now();
  Helper.send(Request);
  ExecOrder Order;
  if (!Helper.receive(Order, Start + 10s) || Order.Action != ExecAction::Wait)
    return;
  // All of this counts against the entry's time limit.
  Clock::duration Limit =
      Order.LimitMicroseconds
          ? std::chrono::microseconds(Order.LimitMicroseconds)
          : 10000h;
  auto Until = [&](int Percent) {
    return std::min(Start + Limit / 100 * Percent, Clock::now() + 10min);
  };
  if (!Helper.receive(Order, Until(25)))
    return;
  // No result knows what was piped in. A runner's tests only inherit its input.
  auto Input = [&] {
    return Request.From >= Caller::CTest ? InputState::Empty : stateOfInput();
  };
  InputState Before = Input();
  if (Before == InputState::HasData)
    return;
  writeAll(STDERR_FILENO, Order.Note);
  if (Order.Action == ExecAction::End) {
    writeAll(STDOUT_FILENO, Order.Replay);
    endLike({Order.ExitCode});
  }

  while (Order.Action == ExecAction::Run) {
    holdSignals();
    LaunchStep &Step = Order.Job.Steps.front();
    Step.Words[0] = Request.Words[0];
    std::optional<Capture> Output;
    if (Order.Output != Capturing::None)
      Output.emplace(Order.Output == Capturing::Hold ? Start + Limit / 2
                                                     : Start);
    bool IsTold = false;
    StepEnd End = runStep(Order.Job, Step, IsTold);
    if (Output)
      Output->stop();
    if (!End.StartError.empty())
      return;
    Helper.send(ExecReport{Output ? Output->Text : "",
                           !IsTold && Input() == Before &&
                               (!Output || Output->IsComplete),
                           IsTold});
    bool IsNarrowed = Order.Job.Expected.empty();
    if (IsTold || !Helper.receive(Order, Until(90)))
      // Only the helper can tell that a part of the cases settles the verdict.
      Order = {IsNarrowed && !IsTold ? ExecAction::Plain : ExecAction::End};
    if (Order.Action != ExecAction::End)
      continue;
    if (Output)
      Output->release();
    // What comes after the runner may need the results.
    if (!IsTold && Helper.receive(Order, Until(75)))
      writeAll(STDERR_FILENO, Order.Note);
    endLike(End);
  }
}

} // namespace

int execAsAsked(Strings Words) {
  std::error_code Ignored;
  auto Self = std::filesystem::read_symlink("/proc/self/exe", Ignored);
  Words[0] = "/tia/launch";
  ExecCommand Parsed = parseExecCommand(Words);
  if (Parsed.Length == 0) {
    std::fputs("tia: error: write `tia exec [-p DIR] [--no-cache] [--] "
               "COMMAND...`.\n",
               stderr);
    return 1;
  }
  Words.erase(Words.begin(), Words.begin() + Parsed.Length);
  Strings ForStore = takeStoreVariables();
  std::string TiaProgram = (Self / "../../../bin/tia").lexically_normal();
  std::optional<Callers> Above = findCallers(TiaProgram);
  if (!Above || llvm::any_of(Words, asksForText))
    become(Words);

  StringRef NoCache = std::getenv("TIA_NO_CACHE");
  ExecRequest Request{Words,
                      {},
                      std::filesystem::current_path(Ignored),
                      Parsed.BuildDirectory,
                      Parsed.UsesPasses && (NoCache.empty() || NoCache == "0"),
                      Above->From,
                      Above->Owner};
  for (char **Setting = environ; *Setting; ++Setting)
    Request.Environment.emplace_back(*Setting);
  std::signal(SIGCHLD, SIG_DFL);
  Channel Helper(connectToHelper(
      "tia-" + Above->OwnerName + "-" +
          jobKey(TiaProgram, {Parsed.BuildDirectory}),
      [&](int Listener) {
        startHelper(TiaProgram, Listener, helperEnvironment(Request, ForStore));
      }));
  if (Helper.isTrusted())
    followHelper(Helper, Request);
  become(Words);
}

} // namespace tia
