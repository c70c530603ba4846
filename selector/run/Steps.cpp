#include "selector/run/Steps.h"
#include "support/Files.h"
#include "llvm/Support/Path.h"

namespace tia {

Outcome outcomeOf(const StepEnd &End) {
  return {static_cast<int>(End.ExitCode), static_cast<int>(End.Signal),
          End.TimedOut};
}

/// Step gets one part for each command.
static void addParts(LaunchStep &Step, const Framework &Cases, const Entry &Via,
                     ArrayRef<CaseCommand> Commands, StepFiles &Files) {
  Step.SkipStatus = Cases.statusOfSoloSkip().value_or(0);
  for (const auto &[Run, Names] : Commands) {
    ReportingCommand Own =
        Cases.withReport(Via, Run, prefixOfPart(Step.Prefix, Step.Parts.size()))
            .value_or(ReportingCommand{Run.Words});
    for (StringRef Name : Cases.harmfulVariables())
      if (auto Set = Run.Environment.find(Name.str());
          Set != Run.Environment.end() && Set->second)
        Own.Environment.push_back(Set->first + "=" + Set->second.value_or(""));
    // Each part has its own arguments.
    if (Step.Parts.empty())
      Step.Words.resize(Step.Words.size() + 1 - Own.Words.size());
    Step.KeepsOutput |= Own.ReadsOutput;
    Step.Parts.push_back(
        {{Own.Words.begin() + 1, Own.Words.end()}, Own.Environment});
    Files.Parts.push_back(Names);
  }
}

StepFiles addStep(LaunchJob &Launch, const Framework *Cases, const Entry &Via,
                  ArrayRef<CaseCommand> Commands, const std::string &Prefix) {
  const Command &Run = Commands.front().Run;
  std::optional<ReportingCommand> Reporting =
      Cases ? Cases->withReport(Via, Run, Prefix) : std::nullopt;
  ReportingCommand Used = Reporting.value_or(ReportingCommand{Run.Words});
  Launch.Steps.push_back({Via.Run.with(Used.Words).line(), Prefix,
                          Used.CopyFrom, Used.CopyTo, Used.KeepsOlderCopies});
  StepFiles Files{Prefix, Reporting ? Cases : nullptr, Used.IsPartial};
  Files.Cases = Cases;
  if (Cases && (Commands.size() > 1 || Used.ReadsOutput))
    addParts(Launch.Steps.back(), *Cases, Via, Commands, Files);
  return Files;
}

/// The report on a case that had a process of its own.
static CaseReport reportOfExit(const std::string &Name, const StepEnd &End,
                               uint32_t SkipStatus, const std::string &Prefix) {
  ReportedCase Own{Verdict::Passed, End.Microseconds};
  Outcome Exit = outcomeOf(End);
  if (SkipStatus && End.ExitCode == SkipStatus)
    Own.Outcome = Verdict::Skipped;
  else if (!Exit.succeeded())
    Own = {Verdict::Failed, End.Microseconds,
           readText(Prefix + ".out") + "It " + Exit.describe() + ".\n"};
  return {.Cases = {{Name, Own}}, .IsComplete = true, .RanCasesAlone = true};
}

/// Whether the failed cases are all that is wrong with the process.
static bool explainsEnd(const CaseReport &Report, const StepEnd &End) {
  bool HasFailed = llvm::any_of(Report.Cases, [](const auto &Case) {
    return Case.second.Outcome == Verdict::Failed;
  });
  return Report.RanCasesAlone ||
         (!End.Signal &&
          (End.ExitCode == 0 ||
           (HasFailed && llvm::is_contained(Report.FailureStatuses,
                                            static_cast<int>(End.ExitCode)))));
}

/// One report, as if the parts had been one process that ended with Whole.
static CaseReport readParts(const StepFiles &Files,
                            std::optional<StepEnd> &Whole) {
  const Framework &Cases = *Files.Reporter;
  std::optional<uint32_t> Skip = Cases.statusOfSoloSkip();
  CaseReport Sum{.IsComplete = true, .RanCasesAlone = Skip.has_value()};
  for (auto [Index, Names] : llvm::enumerate(Files.Parts)) {
    std::string Prefix = prefixOfPart(Files.Prefix, Index);
    std::optional<StepEnd> End = decodeStepEnd(readText(Prefix + ".end"));
    CaseReport Own;
    if (Skip && End && !End->TimedOut)
      Own = reportOfExit(Names.front(), *End, *Skip, Prefix);
    else if (!Skip)
      Own = Cases.readReport(Prefix);
    for (const char *Ending : {".end", ".out", ".xml"})
      std::remove((Prefix + Ending).c_str());

    if (!Own.IsComplete && std::exchange(Sum.IsComplete, false))
      Sum.Running = Names.size() == 1 && Own.Running.empty() ? Names.front()
                                                             : Own.Running;
    for (const auto &[Name, Case] : Own.Cases)
      Sum.add(Name, Case);
    Sum.HasOwnMain |= Own.HasOwnMain;
    Sum.HasOtherFailure |= Own.HasOtherFailure;
    if (!End || !Own.IsComplete)
      continue;
    Sum.HasOtherFailure |= !explainsEnd(Own, *End);
    // `main` has left out a case that the code could have registered.
    if (Own.HasOwnMain && !End->ExitCode && !End->Signal)
      for (const std::string &Name : Names)
        Sum.Cases.try_emplace(Name, ReportedCase{Verdict::Skipped});
  }
  if (Whole && Sum.IsComplete && !Sum.HasOtherFailure) {
    if (std::exchange(Whole->Signal, 0))
      Whole->ExitCode = 1;
    Sum.FailureStatuses = {static_cast<int>(Whole->ExitCode)};
  }
  return Sum;
}

/// These would make each case depend on the whole program.
static void forgetRunnersOwnUses(const Framework &Cases, Observed &Seen) {
  if (Cases.readsOwnBinaries())
    for (auto &[Path, Use] : Seen.Paths)
      if (Use.IsLoaded &&
          (!Seen.Started.contains(Path) || Seen.Restarted.contains(Path)))
        Use.IsRead = false;
  // The graph covers a case that does so too (graph/CaseTables.h).
  if (Cases.restartsItself())
    Seen.Restarted.clear();
}

ProcessRun readStep(const StepFiles &Files, bool TimedOut) {
  const std::string &Prefix = Files.Prefix;
  ProcessRun Process{.End = decodeStepEnd(readText(Prefix + ".end")),
                     .IsReportPartial = Files.IsReportPartial};
  if (Process.End)
    std::erase_if(Process.End->Seen.Paths, [&](const auto &Use) {
      return pathBelow(llvm::sys::path::parent_path(Prefix), Use.first)
          .has_value();
    });
  if (Process.End && Files.Cases)
    forgetRunnersOwnUses(*Files.Cases, Process.End->Seen);
  fromBytes(readText(Prefix + ".interference"), Process.Disturbed);
  if (Files.Reporter && (Process.End || TimedOut))
    Process.Report = Files.Parts.empty() ? Files.Reporter->readReport(Prefix)
                                         : readParts(Files, Process.End);
  for (const char *Ending : {".end", ".xml"})
    std::remove((Prefix + Ending).c_str());
  return Process;
}

} // namespace tia
