#include "selector/run/Tracer.h"
#include "indexer/platform/ObjectFiles.h"
#include "selector/run/NewResults.h"
#include "selector/run/Recorder.h"
#include "selector/watch/Watch.h"
#include "support/Files.h"
#include <chrono>
#include <mutex>

namespace tia {

namespace {

class Tracer {
public:
  explicit Tracer(Session &Active)
      : Active(Active), Map(Active.Traces),
        Graphs(Active.Opened.Config, Active.Opened.Places),
        Digests(Active.Current, Graphs),
        Recorder(Active.Current, Active.Opened.Paths, Digests, Map) {}

  /// Selects the stale tests.
  Selection choose(Scope Which) {
    Selection Chosen;
    for (const Program &P : Active.Current.Programs) {
      std::vector<bool> IsFresh = Which == Scope::All
                                      ? std::vector<bool>(P.Tests.size())
                                      : Digests.freshTests(P, Map);
      for (auto [Position, Test] : llvm::enumerate(P.Tests))
        Chosen.Tests.push_back({&P, &Test, !IsFresh[Position]});
    }
    return Chosen;
  }

  Expected<TraceReport> run(Scope Which, RunObserver &Observer) {
    Report.Chosen = choose(Which);
    if (Error Failed = checkPrograms())
      return Failed;
    lookUpIn(Active, Report.Chosen);
    dropVanishedTests();
    InterruptGuard Guard;
    auto Start = std::chrono::steady_clock::now();
    Report.Run.Results.resize(Report.Chosen.Tests.size());
    JobPlanner Planner(Report.Chosen);
    for (const Job &Whole : Planner.entries())
      for (size_t Position : Whole.AllTests)
        if (Report.Chosen.Tests[Position].IsSelected) {
          Due[Whole.Via].insert(Position);
          ++Partial[Position].RunsLeft;
          ++RunsLeft[Whole.Owner];
          ++Total;
        }
    while (Fatal.empty() && !interruption() && runSome(Planner, Observer)) {
    }
    Report.Run.Seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
            .count();
    if (!Fatal.empty())
      return failure(Fatal);
    Recorder.flush();
    // Such as those whose fixture failed.
    for (auto [Test, Result] :
         llvm::zip(Report.Chosen.Tests, Report.Run.Results))
      if (Result && Result->Outcome != Verdict::Passed)
        Map.Tests.erase(TraceMap::keyOf(*Test.Owner, *Test.Test));
    if (Error Failed = save())
      return Failed;
    // After an interruption, a test may have passed in only some of its
    // entries.
    Keeping What = interruption() ? Keeping::OnlyFailures : Keeping::All;
    Report.ResultsProblem =
        toString(storeResults(Active, Report.Chosen, Report.Run, What));
    return std::move(Report);
  }

private:
  /// A test that several CTest entries run gets one trace of them all.
  struct PartialTrace {
    Observed Seen;
    size_t RunsLeft = 0;
    bool HasPassed = true;
  };

  Error checkPrograms() const {
    std::string Example;
    for (const Program &P : Active.Current.Programs) {
      if (!P.IsUnderTest || P.isScript())
        continue;
      if (llvm::any_of(P.Binaries, [&](const auto &B) {
            auto File = llvm::expectedToOptional(
                readLinkedFile(Active.Opened.Paths.absolute(B->Path)));
            return File && File->HasProbes;
          }))
        return Error::success();
      Example = Active.Opened.Paths.display(P.Path);
    }
    if (Example.empty() || Report.Chosen.countSelected() == 0)
      return Error::success();
    return failure(
        Example +
        " has no probes. Compile with -fplugin-arg-tia-trace as well as "
        "-fplugin=libtia.so, and build again.");
  }

  void dropVanishedTests() {
    if (!Active.Opened.Options.coversAllTests())
      return;
    std::set<TestId> Present;
    std::set<std::string> Unlisted;
    for (const Decision &Test : Report.Chosen.Tests) {
      TestId Key = TraceMap::keyOf(*Test.Owner, *Test.Test);
      if (!Test.Owner->Problem.empty())
        Unlisted.insert(Key.Program);
      Present.insert(std::move(Key));
    }
    std::erase_if(Map.Tests, [&](const auto &Entry) {
      return !Present.contains(Entry.first) &&
             !Unlisted.contains(Entry.first.Program);
    });
  }

  /// Gives false once nothing is due.
  bool runSome(const JobPlanner &Planner, RunObserver &Observer) {
    // What the launcher sees waits on disk until its entry ends.
    constexpr size_t MostAtOnce = 256;
    std::vector<Job> Jobs;
    for (const Job &Whole : Planner.entries())
      if (const std::set<size_t> &Own = Due[Whole.Via]; !Own.empty())
        Jobs.emplace_back(Whole).Tests.assign(
            Own.begin(),
            std::next(Own.begin(), std::min(Own.size(), MostAtOnce)));
    if (Jobs.empty())
      return false;
    Jobs = Planner.complete(std::move(Jobs));
    const ProjectOptions &Options = Active.Opened.Options;
    std::string Problem = toString(
        runRound(Report.Chosen, Jobs, RoundKind::Solo,
                 {Active.Opened.Paths, Options.Filter, {}, Options.Jobs},
                 {[&](size_t Count, StringRef Name) {
                    Observer.onProgress(Done = std::min(Done + Count, Total),
                                        Total, Name);
                  },
                  [&](const Job &Own, EntryRun Run) {
                    absorb(Own, std::move(Run), Observer);
                  }}));
    if (Fatal.empty())
      Fatal = Problem;
    for (const Job &Own : Jobs)
      for (size_t Position : Own.Tests)
        if (!Own.IsSupport && !interruption() && Due[Own.Via].erase(Position))
          finishRun(Position, {.Cause = "its runner did not start it"}, {});
    return true;
  }

  void absorb(const Job &Own, EntryRun Run, RunObserver &Observer) {
    std::vector<CaseResult> Results = judgeSolo(Report.Chosen, Own, Run);
    bool IsSpoilt = needsUnwatchedRun(Own, Run);
    for (auto [Index, Position, Result] : llvm::enumerate(Own.Tests, Results)) {
      std::optional<StepEnd> &End =
          Run.Processes[std::min(Index, Run.Processes.size() - 1)].End;
      if (End && !End->WatchError.empty()) {
        Fatal = End->WatchError;
        return;
      }
      auto Process = Log.add(
          Own, Run.Processes.size() == 1 ? Own.Tests : std::vector{Position},
          Run.Processes[std::min(Index, Run.Processes.size() - 1)]);
      if (IsSpoilt)
        Result = {Verdict::NotRun, 0, "watching disturbs it", "",
                  Doubt::Unconfirmed};
      if (Result.isBad())
        Observer.onFailure(Report.Chosen.Tests[Position], Result);
      if (Own.IsSupport || !Due[Own.Via].erase(Position))
        continue;
      Observed Seen = Process->Seen;
      if (Result.Doubted != Doubt::None)
        Report.Untraceable[Position] = Seen.Gap = Result.Cause;
      // A solo run proves nothing about an entry that can only run whole.
      if (Own.AllTests.size() == 1 || Own.canBeNarrowed())
        Result.Processes = {Process};
      else if (!Result.isBad())
        Result.Doubted = Doubt::Unconfirmed;
      finishRun(Position, std::move(Result), std::move(Seen));
    }
  }

  void finishRun(size_t Position, CaseResult Result, Observed Seen) {
    const Decision &Test = Report.Chosen.Tests[Position];
    PartialTrace &Own = Partial[Position];
    Own.Seen.add(std::move(Seen));
    Own.HasPassed &= Result.Outcome == Verdict::Passed;
    if (--Own.RunsLeft == 0) {
      Map.Tests.erase(TraceMap::keyOf(*Test.Owner, *Test.Test));
      if (Own.HasPassed)
        record(Position, std::move(Own.Seen));
      Partial.erase(Position);
    }
    if (--RunsLeft[Test.Owner] == 0)
      Recorder.release(*Test.Owner);
    // So that a cancelled run keeps most of its work.
    if (Fatal.empty() &&
        std::chrono::steady_clock::now() - Saved > std::chrono::minutes(1))
      Fatal = toString(save());
    Report.Run.add(Position, std::move(Result));
  }

  void record(size_t Position, Observed Seen) {
    const Decision &Test = Report.Chosen.Tests[Position];
    std::string Why = Test.Owner->Problem;
    if (Why.empty())
      Why = toString(Recorder.record(*Test.Owner, *Test.Test, std::move(Seen)));
    if (Why.empty())
      ++Report.Recorded;
    else
      Report.Untraceable[Position] = Why;
  }

  Error save() {
    Saved = std::chrono::steady_clock::now();
    if (wasRebuilt(Active.Current))
      return failure("a program was rebuilt while its tests ran, so the map is "
                     "not saved. Run again.");
    Recorder.flush();
    std::string Text = encodeTraceMap(Map), Path = Active.Opened.TraceMapPath;
    return Text == readText(Path) ? Error::success()
                                  : writeAtomically(Path, Text);
  }

  Session &Active;
  TraceMap &Map;

  GraphCache Graphs;
  TraceDigests Digests;
  TraceRecorder Recorder;
  TraceReport Report;
  WatchLog Log;

  /// By entry, the tests that it has yet to run.
  std::map<const Entry *, std::set<size_t>> Due;
  size_t Done = 0, Total = 0;
  std::map<size_t, PartialTrace> Partial;
  std::map<const Program *, size_t> RunsLeft;
  std::string Fatal;
  std::chrono::steady_clock::time_point Saved =
      std::chrono::steady_clock::now();
};

} // namespace

Expected<TraceReport> traceTests(Session &Active, Scope Which,
                                 RunObserver &Observer) {
  if (Active.Traces.IsNewer)
    return failure(Active.Traces.Problem);
  return Tracer(Active).run(Which, Observer);
}

size_t countFreshTraces(const Session &Active) {
  GraphCache Graphs(Active.Opened.Config, Active.Opened.Places);
  TraceDigests Digests(Active.Current, Graphs);
  size_t Count = 0;
  for (const Program &P : Active.Current.Programs)
    Count += llvm::count(Digests.freshTests(P, Active.Traces), true);
  return Count;
}

} // namespace tia
