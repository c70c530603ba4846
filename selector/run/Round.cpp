#include "selector/run/Round.h"
#include "selector/run/Transcript.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"

namespace tia {

double timeoutOf(const Entry &Via, double TimeoutSeconds) {
  if (TimeoutSeconds == 0 || Via.TimeoutSeconds == 0)
    return TimeoutSeconds + Via.TimeoutSeconds;
  if (Via.Runner == RunnerKind::CTest)
    return Via.has("TIMEOUT") ? Via.TimeoutSeconds : TimeoutSeconds;
  return std::min(TimeoutSeconds, Via.TimeoutSeconds);
}

double knownSeconds(const Selection &Chosen, ArrayRef<size_t> Tests,
                    const History &Past) {
  double Seconds = 0;
  for (size_t Position : Tests)
    if (auto Known = Past.find(Chosen.Tests[Position].id());
        Known != Past.end())
      Seconds += static_cast<double>(Known->second.Microseconds) / 1e6 /
                 Chosen.Tests[Position].Test->Entries.size();
  return Seconds;
}

namespace {

/// The jobs of one runner.
class RunnerRound : public RunnerListener {
public:
  RunnerRound(const Selection &Chosen, RoundKind Kind,
              const RunSettings &Settings, RoundListener Listener,
              std::string Folder)
      : Request{Settings.Paths,
                Settings.Filter,
                {},
                std::move(Folder),
                Settings.Jobs,
                Settings.TimeoutSeconds,
                Kind == RoundKind::Solo},
        Chosen(Chosen), Kind(Kind), Settings(Settings), Listener(Listener) {}

  Error add(const Job &Own) {
    Started &New = Jobs.emplace_back(Started{&Own});
    EntryStart &Start = Request.Starts.emplace_back(EntryStart{
        Own.Via, "", knownSeconds(Chosen, Own.Tests, Settings.Past)});
    Start.HasFailed = llvm::any_of(Own.Tests, [&](size_t Position) {
      auto Known = Settings.Past.find(Chosen.Tests[Position].id());
      return Known != Settings.Past.end() && Known->second.IsPending;
    });

    LaunchJob Launch{Own.Via->Run.line()};
    Launch.Watches = Own.IsWatched;
    if (Kind == RoundKind::Solo ||
        (Settings.TimeoutSeconds > 0 && Own.Via->Runner != RunnerKind::CTest))
      Launch.TimeoutMicroseconds =
          static_cast<uint64_t>(Settings.timeoutOf(*Own.Via) * 1e6);
    if (!Own.Via->TakesLauncher ||
        !(Own.Cases || Launch.Watches || Launch.TimeoutMicroseconds))
      return Error::success();

    if (Kind == RoundKind::Solo && !Own.IsSupport && Own.AllTests.size() > 1) {
      for (size_t Position : Own.Tests)
        addSoloStep(New, Position, Launch);
    } else if (!Own.Parts.empty()) {
      for (const std::vector<size_t> &Part : Own.Parts)
        addStep(New, *Own.Via, Own.commandFor(Chosen, Part, prefix()), Launch);
      Launch.IsParallel = true;
      Start.Processes = Own.Parts.size();
    } else {
      addStep(New, *Own.Via, Own.commandFor(Chosen, Own.Tests, prefix()),
              Launch);
    }
    Start.JobFile = prefix() + ".job";
    return appendToFile(Start.JobFile, toBytes(Launch));
  }

  void onOutput(size_t Index, StringRef Text) override {
    Started &Own = Jobs[Index];
    Own.Output.add(Text);
    if (Own.Of->Cases)
      Own.Lines.add(Text, [&](StringRef Line) {
        std::string Now =
            Own.Of->Cases->caseRunningAfter(Line, Own.Running).str();
        if (!Own.Running.empty() && Now != Own.Running)
          showProgress(Own, 1, Own.Running);
        Own.Running = std::move(Now);
      });
  }

  void onProgress(StringRef Name) override {
    Listener.OnProgress(1, Name);
    ++ShownEarly;
  }

  void onEnd(size_t Index, EntryEnd End) override {
    Started &Own = Jobs[Index];
    showProgress(Own, Own.Of->Tests.size(), Own.Of->Via->Name);
    EntryRun Run{std::move(End), std::exchange(Own.Output, {}).text(),
                 std::exchange(Own.Running, "")};
    for (const StepFiles &Each : Own.Steps)
      Run.Processes.push_back(readStep(Each, Run.End.TimedOut));
    if (Run.Processes.empty())
      Run.Processes.emplace_back();
    Listener.OnEnd(*Own.Of, std::move(Run));
  }

  RunnerRequest Request;

private:
  struct Started {
    const Job *Of;
    std::vector<StepFiles> Steps;
    Transcript Output;
    LineSplitter Lines;
    std::string Running;
    size_t Shown = 0;
  };

  /// Of the next step.
  std::string prefix() const {
    return Request.Folder + "/step" + std::to_string(StepCount);
  }

  void addStep(Started &Own, const Entry &Via, ArrayRef<CaseCommand> Commands,
               LaunchJob &Launch) {
    Own.Steps.push_back(
        tia::addStep(Launch, Own.Of->Cases, Via, Commands, prefix()));
    ++StepCount;
  }

  /// Such a run only records, so the entry's own reports and criteria give way.
  void addSoloStep(Started &Own, size_t Position, LaunchJob &Launch) {
    const Framework &Cases = *Own.Of->Cases;
    const Command &Run = Own.Of->Via->Run;
    Strings Names = namesOf(Chosen, Position);
    addStep(Own, Entry{.Run = {.Launcher = Run.Launcher}},
            CaseCommand{Cases.narrowed(Cases.unfiltered(Run).value_or(Run),
                                       Names, prefix()),
                        Names},
            Launch);
  }

  void showProgress(Started &Own, size_t Count, StringRef Name) {
    Count = std::min(Count, Own.Of->Tests.size() - Own.Shown);
    Own.Shown += Count;
    size_t Known = std::min(Count, ShownEarly);
    ShownEarly -= Known;
    if (Count > Known)
      Listener.OnProgress(Count - Known, Name);
  }

  const Selection &Chosen;
  RoundKind Kind;
  const RunSettings &Settings;
  RoundListener Listener;
  std::vector<Started> Jobs;
  size_t StepCount = 0, ShownEarly = 0;
};

} // namespace

Error runRound(const Selection &Chosen, ArrayRef<Job> Jobs, RoundKind Kind,
               const RunSettings &Settings, RoundListener Listener) {
  if (!Jobs.empty() && !isRegularFile(launcherPath()))
    return failure(launcherPath() + " is missing. Install tia again.");
  for (auto [Runner, Run] : Runners) {
    auto IsOwn = [&, R = Runner](const Job &J) { return J.Via->Runner == R; };
    if (interruption() || llvm::none_of(Jobs, IsOwn))
      continue;
    auto Scratch = ScratchFolder::create();
    if (!Scratch)
      return Scratch.takeError();
    RunnerRound Round(Chosen, Kind, Settings, Listener, (*Scratch)->Path);
    for (const Job &Own : llvm::make_filter_range(Jobs, IsOwn))
      if (Error Failed = Round.add(Own))
        return Failed;
    if (Error Failed = Run(Round.Request, Round))
      return Failed;
  }
  return Error::success();
}

} // namespace tia
