// Tells the launcher about one process of an entry, and reads what it leaves.
#ifndef TIA_SELECTOR_RUN_STEPS_H
#define TIA_SELECTOR_RUN_STEPS_H

#include "selector/frameworks/Framework.h"
#include "selector/run/Launch.h"

namespace tia {

Outcome outcomeOf(const StepEnd &End);

/// One process of an entry, or several that ran in turn.
struct ProcessRun {
  /// Nothing without a launcher, or if the runner has killed it.
  std::optional<StepEnd> End;
  /// Nothing if none was asked for.
  std::optional<CaseReport> Report;
  /// As in ReportingCommand.
  bool IsReportPartial = false;
  Interference Disturbed = Interference::None;
};

/// A command with the cases that it is to run.
struct CaseCommand {
  Command Run;
  Strings Names;
};

struct StepFiles {
  /// How their paths start. Their folder is a real path.
  std::string Prefix;
  /// Null if there is no report.
  const Framework *Reporter = nullptr;
  bool IsReportPartial = false;
  /// For each of LaunchStep::Parts, its cases.
  std::vector<Strings> Parts;
  /// Null if the entry is one test.
  const Framework *Cases = nullptr;
};

/// Cases is null if the entry is one test. There is at least one command.
StepFiles addStep(LaunchJob &Launch, const Framework *Cases, const Entry &Via,
                  ArrayRef<CaseCommand> Commands, const std::string &Prefix);

/// It removes the files. TimedOut is what the runner says.
ProcessRun readStep(const StepFiles &Files, bool TimedOut);

} // namespace tia

#endif
