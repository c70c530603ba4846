// Runs other programs. LLVM's own functions for that can neither choose a
// working directory, nor stream output, nor time out on several threads.
#ifndef TIA_SUPPORT_PROCESS_H
#define TIA_SUPPORT_PROCESS_H

#include "support/Basics.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <map>
#include <optional>

namespace tia {

struct Command {
  /// The first is looked up in PATH unless it has a slash.
  Strings Words;
  /// Empty for the current one.
  std::string Directory;
  /// Changes to tia's own environment. No value means unset.
  std::map<std::string, std::optional<std::string>> Environment;
  /// What starts the program, such as `valgrind -q`. It is apart from Words, so
  /// that nobody takes its options for the program's.
  Strings Launcher;

  /// Launcher, then Words.
  Strings line() const {
    Strings All = Launcher;
    All.insert(All.end(), Words.begin(), Words.end());
    return All;
  }
  /// Other words, which are started in the same way.
  Command with(Strings Others) const {
    return {std::move(Others), Directory, Environment, Launcher};
  }
};

struct Outcome {
  int ExitCode = 0;
  /// Not 0 if a signal ended the process.
  int Signal = 0;
  bool TimedOut = false;
  /// Standard output and standard error together.
  std::string Output;

  bool succeeded() const { return ExitCode == 0 && Signal == 0; }
  /// For example "exited with status 3".
  std::string describe() const;
};

struct RunOptions {
  /// 0 for no limit.
  double TimeoutSeconds = 0;
  bool DropErrorOutput = false;
  /// If set, gets the output as it comes, and Outcome::Output stays empty.
  llvm::function_ref<void(StringRef)> OnOutput;
};

/// Whether a variable may hold the credentials of the shared store. No child
/// inherits it.
inline bool isStoreVariable(StringRef Name) {
  return Name.starts_with("TIA_REMOTE");
}

/// Fails only if the program cannot be started. Its input is empty.
Expected<Outcome> runProcess(const Command &Run,
                             const RunOptions &Options = {});

/// While one exists, SIGINT, SIGTERM and SIGHUP do not end tia. Instead, each
/// process that runProcess waits for gets SIGTERM.
class InterruptGuard {
public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard &) = delete;
  InterruptGuard &operator=(const InterruptGuard &) = delete;
  ~InterruptGuard();
};

/// The signal that a guard has caught, or 0.
int interruption();

/// The standard output of a tool, or nothing unless it succeeds.
std::optional<std::string> outputOf(const Command &Run);

} // namespace tia

#endif
