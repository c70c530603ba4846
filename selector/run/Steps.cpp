#include "selector/run/Steps.h"
#include "support/Files.h"
#include "llvm/Support/Path.h"

namespace tia {

StepFiles addStep(LaunchJob &Launch, const Framework *Cases, const Entry &Via,
                  const Command &Run, const std::string &Prefix) {
  std::optional<ReportingCommand> Reporting =
      Cases ? Cases->withReport(Via, Run, Prefix) : std::nullopt;
  ReportingCommand Used = Reporting.value_or(ReportingCommand{Run.Words});
  Launch.Steps.push_back({Via.Run.with(Used.Words).line(), Prefix,
                          Used.CopyFrom, Used.CopyTo, Used.KeepsOlderCopies});
  return {Prefix, Reporting ? Cases : nullptr, Used.IsPartial};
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
  fromBytes(readText(Prefix + ".interference"), Process.Disturbed);
  if (Files.Reporter && (Process.End || TimedOut))
    Process.Report = Files.Reporter->readReport(Prefix);
  for (const char *Ending : {".end", ".xml"})
    std::remove((Prefix + Ending).c_str());
  return Process;
}

} // namespace tia
