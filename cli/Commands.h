// The commands of `tia`, and what they share.
#ifndef TIA_CLI_COMMANDS_H
#define TIA_CLI_COMMANDS_H

#include "selector/deadcode/Roots.h"
#include "selector/report/Text.h"
#include "selector/run/Run.h"
#include "selector/select/Session.h"

namespace tia::cli {

struct Arguments {
  ProjectOptions Project;
  BaselineChoice Against;
  /// The word after --format.
  std::string FormatName = "human";
  Format Form = Format::Human;
  /// Empty for standard output.
  std::string OutputFile;
  /// What a question such as `why` is about.
  std::string Subject;
  std::string PlanFile;
  std::string Shard;
  std::string JUnitFile;
  std::string HtmlFile;
  /// The globs of the files that a report covers, and of those that it omits.
  Strings Only, Exclude;
  double TimeoutSeconds = 0;
  unsigned Retries = 0;
  bool ExitCodeOnRunAll = false;
  bool FailsOnUntested = false;
  bool All = false;
  bool Build = false;
  bool DryRun = false;
  bool Hubs = false;
  bool NoSave = false;
  bool Splits = false;

  bool wantsPage() const { return FormatName == "html" || !HtmlFile.empty(); }
  bool savesRun() const { return !NoSave && PlanFile.empty() && Shard.empty(); }
};

enum class Exit : uint8_t { Success = 0, Failure = 1, RanAll = 2 };

Expected<Exit> affected(const Arguments &Args);
Expected<Exit> audit(const Arguments &Args);
Expected<Exit> cacheClear(const Arguments &Args);
Expected<Exit> cacheStats(const Arguments &Args);
Expected<Exit> callees(const Arguments &Args);
Expected<Exit> callers(const Arguments &Args);
Expected<Exit> changes(const Arguments &Args);
Expected<Exit> fingerprint(const Arguments &Args);
Expected<Exit> index(const Arguments &Args);
Expected<Exit> run(const Arguments &Given);
Expected<Exit> snapshot(const Arguments &Args);
Expected<Exit> status(const Arguments &Args);
Expected<Exit> tests(const Arguments &Args);
Expected<Exit> trace(const Arguments &Args);
Expected<Exit> untested(const Arguments &Args);
Expected<Exit> why(const Arguments &Args);

/// `tia exec`. It returns only if that fails.
Error becomeLauncher(Strings Words);
Error execHelper();

/// `affected --format targets`.
Expected<Exit> printTargets(const Arguments &Args);
/// The first half of `run --build`. Narrows Args to the programs that it built.
Error buildForRun(Arguments &Args);

/// So that parsing shows its progress, and follows -j.
ProjectOptions withProgress(ProjectOptions Options);

/// These two live until the process ends.
Expected<Project &> openProject(const Arguments &Args);
Expected<Session &> openSession(const Arguments &Args);

/// Follows --only and --exclude.
Expected<dead::PathFilter> pathFilterOf(const Arguments &Args);

/// Follows --plan, --all and --shard.
Expected<Selection> choose(const Arguments &Args, Session &Active);

/// Writes the result where the user asked for it, and passes Status on.
Expected<Exit> finish(const Arguments &Args, StringRef Result, Exit Status);
void printNotes(const Strings &Notes);
Exit exitFor(const Arguments &Args, const Selection &Chosen);

/// Runs tests with progress, and saves the run unless the user said not to.
/// Chosen gets a note if the shared store fails.
Expected<RunReport> runAndSave(const Arguments &Args, Session &Active,
                               Selection &Chosen, Scope Which);

} // namespace tia::cli

#endif
