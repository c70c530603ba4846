#include "selector/run/Split.h"
#include "selector/run/Shards.h"
#include "support/Parallel.h"
#include <cmath>

namespace tia {

static bool canBeSplit(const Job &Own, const Selection &Chosen,
                       const JobPlanner &Planner, const RunSettings &Settings) {
  const Entry &Via = *Own.Via;
  double Limit = Settings.timeoutOf(Via);
  return Own.canBeNarrowed() && !Planner.isNeededByOthers(Via) &&
         !Via.has("RUN_SERIAL") && !Via.has("RESOURCE_LOCK") &&
         !Via.has("RESOURCE_GROUPS") &&
         Own.Cases->withReport(Via, Via.Run, "")->CopyTo.empty() &&
         !(Limit > 0 &&
           knownSeconds(Chosen, Own.AllTests, Settings.Past) > Limit);
}

void splitJobs(llvm::MutableArrayRef<Job> Jobs, const Selection &Chosen,
               const JobPlanner &Planner, const RunSettings &Settings) {
  std::vector<uint64_t> OfTests = weightsOf(Chosen, Settings.Past);
  std::vector<double> OfJobs;
  double Total = 0;
  for (const Job &Own : Jobs) {
    double &Sum = OfJobs.emplace_back();
    for (size_t Position : Own.Tests)
      Sum += static_cast<double>(OfTests[Position]);
    Total += Sum;
  }
  inParallel(Jobs.size(), Settings.Jobs, [&](size_t I) {
    Job &Own = Jobs[I];
    size_t Count = std::min<size_t>(
        {static_cast<size_t>(std::ceil(Settings.Jobs * OfJobs[I] / Total)),
         Settings.Jobs, Own.Tests.size()});
    if (Count < 2 || !canBeSplit(Own, Chosen, Planner, Settings))
      return;
    std::vector<uint64_t> Weights;
    Weights.reserve(Own.Tests.size());
    for (size_t Position : Own.Tests)
      Weights.push_back(OfTests[Position]);
    std::vector<std::vector<size_t>> Parts(Count);
    for (auto [Position, Part] : llvm::zip(Own.Tests, dealOut(Weights, Count)))
      Parts[Part].push_back(Position);
    if (llvm::all_of(Parts, [&](const std::vector<size_t> &Part) {
          return Planner.hasExactFilter(
              {Own.Owner, Own.Via, Own.Cases, Part, Own.AllTests});
        }))
      Own.Parts = std::move(Parts);
  });
}

std::optional<EntryRun> joinParts(const Selection &Chosen, const Job &Own,
                                  const EntryRun &Run) {
  ProcessRun Whole{StepEnd(), CaseReport{.IsComplete = true}};
  bool HasFailedCase = false;
  for (auto [Part, Process] : llvm::zip(Own.Parts, Run.Processes)) {
    if (!Process.End || !Process.Report)
      return std::nullopt;
    const CaseReport &Report = *Process.Report;
    auto Status = static_cast<int>(Process.End->ExitCode);
    bool HasFailed = false;
    for (const auto &[Name, Case] : Report.Cases) {
      HasFailed |= Case.Outcome == Verdict::Failed;
      // A framework may list as skipped what its filter leaves out.
      if (Case.Outcome != Verdict::Skipped)
        Whole.Report->add(Name, Case);
    }
    for (const std::string &Name : namesOf(Chosen, Part)) {
      auto Case = Report.Cases.find(Name);
      if (Case == Report.Cases.end())
        return std::nullopt;
      Whole.Report->Cases.insert(*Case);
    }
    if (Process.End->Signal || !Report.IsComplete || Report.GaveUp ||
        Report.HasOtherFailure ||
        (HasFailed ? !llvm::is_contained(Report.FailureStatuses, Status)
                   : Status != 0))
      return std::nullopt;
    Whole.IsReportPartial |= Process.IsReportPartial;
    Whole.End->Microseconds += Process.End->Microseconds;
    if (HasFailed && !std::exchange(HasFailedCase, true)) {
      Whole.End->ExitCode = Status;
      Whole.Report->FailureStatuses = {Status};
    }
  }
  if (Run.End.Outcome != (HasFailedCase ? Verdict::Failed : Verdict::Passed) ||
      Run.End.TimedOut)
    return std::nullopt;
  return EntryRun{Run.End, Run.Output, "", {std::move(Whole)}};
}

} // namespace tia
