// The tests that a build has registered with its runner.
#ifndef TIA_INDEXER_SYSTEMS_ENTRIES_H
#define TIA_INDEXER_SYSTEMS_ENTRIES_H

#include "indexer/platform/Workspace.h"
#include "support/Process.h"

namespace tia {

enum class RunnerKind : uint8_t { None, CTest, Meson, Automake };

/// What the runner's verdict on an entry rests on.
enum class Criterion : uint8_t {
  ExitStatus,
  /// Some output fails it too, so a part of its cases can only do better.
  ForbiddenOutput,
  /// Some output skips it, so one case can excuse the failure of another.
  ExcusingOutput,
  /// It must fail, or must print something. Only the whole has a verdict.
  WholeRun
};

/// What stands between a runner and the program (Launchers.h).
struct Wrapping {
  /// The real path of the program. Empty if nothing stands in between.
  std::string Program;
  /// A launcher reads the program and runs its code itself, as valgrind and
  /// qemu do.
  bool IsEmulated = false;
  /// Where qemu looks first for an absolute path. Empty without qemu.
  std::string Sysroot;
  /// What libtool's script puts in front of LD_LIBRARY_PATH.
  std::string LibraryPath;
  /// The words of the launchers, and those in their scripts that may name a
  /// file or a variable.
  Strings Words;

  bool mentions(StringRef Text) const;
};

/// One command that runs tests: what `add_test` makes.
struct Entry {
  /// Empty for a program that no runner knows.
  std::string Name;
  Command Run;
  /// All that the runner knows about it, each as a list and under CTest's
  /// names. A true value is "ON", and a false one is absent.
  std::map<std::string, Strings, std::less<>> Properties;

  RunnerKind Runner = RunnerKind::None;
  /// How to ask the runner for it.
  std::string Id;
  /// Its place in the runner's order.
  uint32_t Position = 0;
  Criterion JudgedBy = Criterion::ExitStatus;
  /// Some exit status means "skipped".
  bool HasSkipStatus = false;
  /// 0 for no limit.
  double TimeoutSeconds = 0;
  /// The runner finds no such program, so Run is as the project wrote it.
  bool IsMissing = false;
  /// Whether tia's launcher can stand in front of it.
  bool TakesLauncher = true;
  /// By name, the entries whose work it uses, and those that tidy up after it.
  Strings Prerequisites, CleanUps;
  /// The last words of Run, which the user gave after `--`.
  Strings Arguments;
  Wrapping Wrapped;

  /// The real path of what it runs. It must have a command.
  std::string program() const;
  ArrayRef<std::string> property(StringRef Key) const;
  bool has(StringRef Key) const { return !property(Key).empty(); }
};

/// CTest's -C, -L, -LE, -R, -E and --preset.
struct EntryFilter {
  std::string Config;
  Strings Labels;
  Strings ExcludedLabels;
  std::string Names;
  std::string ExcludedNames;
  std::string Preset;

  // What else the preset says.
  /// Options of CTest that choose entries, and those that run them.
  Strings ListOptions, RunOptions;
  decltype(Command::Environment) Environment;
  double TimeoutSeconds = 0;

  bool leavesOutAny() const {
    return !(Labels.empty() && ExcludedLabels.empty() && Names.empty() &&
             ExcludedNames.empty() && Preset.empty());
  }
  /// As options of `ctest`, or of `tia`.
  Strings options() const;
};

enum class EntryCommands : uint8_t {
  /// With the path of the program.
  Resolved,
  /// As the project wrote them.
  Declared
};

RunnerKind runnerOf(const Workspace &Paths);

/// The entries that the runner would start, in its order. None for a build
/// without a runner.
Expected<std::vector<Entry>>
readEntries(const Workspace &Paths, const EntryFilter &Filter,
            EntryCommands Commands = EntryCommands::Resolved);

/// As `execvp` would in Directory. Name itself if there is none.
std::string findProgram(const std::string &Name, StringRef Directory);

/// Applies -R and -E, for a runner that has no such options.
Error filterByName(std::vector<Entry> &Entries, const EntryFilter &Filter);

} // namespace tia

#endif
