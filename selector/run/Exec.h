// `tia exec`: the launcher under a runner that tia has not started.
//
// Reading a build and its graphs is too slow to do for each entry. So the first
// entry of a run of CTest or Meson starts a helper, `tia exec-helper`, which
// does that once and ends with the runner. Each entry asks it over a socket:
//
//   launcher                      helper
//   ExecRequest            ->
//                          <-     Wait, with the entry's time limit
//                          <-     Plain, or Run, or End
//   ExecReport, after Run  ->
//                          <-     Run again, or End
//                          <-     End once more, when the results are stored
//
// If the helper fails or is slow, the launcher runs the command as it is. Both
// are of one release, so the messages have no version.
#ifndef TIA_SELECTOR_RUN_EXEC_H
#define TIA_SELECTOR_RUN_EXEC_H

#include "selector/run/Launch.h"
#include <chrono>

namespace tia {

/// Who judges the command.
enum class Caller : uint8_t {
  /// A person, a script or Automake's plain driver, which go by the exit
  /// status.
  Shell,
  /// Make, Ninja or CMake. It may be a step of the build.
  BuildTool,
  TapDriver,
  CTest,
  Meson,
  Last = Meson
};

struct ExecRequest {
  Strings Words, Environment;
  /// A real path.
  std::string Directory;
  /// From -p. Else empty.
  std::string BuildDirectory;
  bool UsesPasses = true;
  Caller From = Caller::Shell;
  /// The helper lasts as long as this process: the runner, or else the
  /// launcher.
  uint32_t Owner = 0;
};

enum class ExecAction : uint8_t { Plain, Wait, Run, End, Last = End };

enum class Capturing : uint8_t {
  None,
  /// Standard output goes on as it comes, and errors too if they share its
  /// file.
  Copy,
  /// It goes on only once the run is known to count.
  Hold,
  Last = Hold
};

struct ExecOrder {
  ExecAction Action = ExecAction::Plain;
  /// For Wait. 0 for no limit.
  uint64_t LimitMicroseconds = 0;
  /// For Run. It has one step, and nothing is Expected if that is narrowed.
  LaunchJob Job;
  Capturing Output = Capturing::None;
  /// For End, unless something has run.
  std::string Replay;
  uint32_t ExitCode = 0;
  /// For standard error.
  std::string Note;
};

struct ExecReport {
  std::string Output;
  /// False if Output was too long, or the command was interrupted or had input.
  bool IsReliable = true;
  /// The launcher was told to end.
  bool WasTold = false;
};

void fields(auto &Visit, Is<ExecRequest> auto &R) {
  Visit(R.Words, R.Environment, R.Directory, R.BuildDirectory, R.UsesPasses,
        R.From, R.Owner);
}

void fields(auto &Visit, Is<ExecOrder> auto &O) {
  Visit(O.Action, O.LimitMicroseconds, O.Job, O.Output, O.Replay, O.ExitCode,
        O.Note);
}

void fields(auto &Visit, Is<ExecReport> auto &R) {
  Visit(R.Output, R.IsReliable, R.WasTold);
}

/// The helper gets its listening socket as this descriptor.
constexpr int HelperSocket = 3;

/// One end of a connection, which it owns.
class Channel {
public:
  using Clock = std::chrono::steady_clock;

  explicit Channel(int Socket) : Socket(Socket) {}
  Channel(const Channel &) = delete;
  Channel &operator=(const Channel &) = delete;
  ~Channel();

  /// Whether the other end belongs to the same user.
  bool isTrusted() const;
  void send(const auto &Message) { sendBytes(toBytes(Message)); }
  /// False if the other end has hung up, or the time is over.
  bool receive(auto &Message,
               Clock::time_point Deadline = Clock::time_point::max()) {
    std::optional<std::string> Bytes = receiveBytes(Deadline);
    return Bytes && fromBytes(*Bytes, Message);
  }

private:
  void sendBytes(StringRef Bytes) const;
  std::optional<std::string> receiveBytes(Clock::time_point Deadline) const;

  const int Socket;
};

/// The words of a file of /proc, such as "cmdline".
Strings wordsOfProcess(uint32_t Process, StringRef File);

} // namespace tia

#endif
