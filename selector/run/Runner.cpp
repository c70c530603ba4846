#include "selector/run/Runner.h"
#include "selector/run/Schedule.h"
#include "selector/run/Transcript.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <chrono>
#include <mutex>

namespace tia {
namespace {

using Clock = std::chrono::steady_clock;

double timeoutOf(const Entry &E) {
  double Seconds = 0;
  if (E.has("TIMEOUT"))
    llvm::to_float(E.property("TIMEOUT").front(), Seconds);
  return Seconds;
}

/// By CTest's rules.
CaseResult runWhole(const Entry &E, Launcher Launch) {
  Transcript Printed;
  Clock::time_point Start = Clock::now();
  Expected<Outcome> Exit =
      Launch(E.Run, {.TimeoutSeconds = timeoutOf(E),
                     .OnOutput = [&](StringRef Chunk) { Printed.add(Chunk); }});
  if (!Exit)
    return {Verdict::NotRun, 0, toString(Exit.takeError())};
  CaseResult Result{Verdict::Passed};
  Result.Microseconds = std::chrono::duration_cast<std::chrono::microseconds>(
                            Clock::now() - Start)
                            .count();
  std::string Output = Printed.text();
  if (!Exit->Signal && (llvm::is_contained(E.property("SKIP_RETURN_CODE"),
                                           std::to_string(Exit->ExitCode)) ||
                        outputMatches(E, "SKIP_REGULAR_EXPRESSION", Output))) {
    Result.Outcome = Verdict::Skipped;
    return Result;
  }

  std::string Cause = entryFailure(E, Output);
  if (E.has("PASS_REGULAR_EXPRESSION")) {
    if (!outputMatches(E, "PASS_REGULAR_EXPRESSION", Output))
      Cause = "the output does not match PASS_REGULAR_EXPRESSION";
  } else if (Exit->ExitCode) {
    Cause = "it " + Exit->describe();
  }
  if (E.has("WILL_FAIL"))
    Cause = Cause.empty() ? "it passed, but WILL_FAIL is set" : "";
  if (Exit->Signal)
    Cause = "it " + Exit->describe();
  if (!Cause.empty())
    Result = {Verdict::Failed, Result.Microseconds, Cause, Output};
  return Result;
}

std::vector<CaseResult> runPart(const Selection &Chosen, const Job &Part,
                                Launcher Launch,
                                std::function<void(StringRef)> OnProgress) {
  const Entry &Via = *Part.Via;
  const Decision &First = Chosen.Tests[Part.Tests.front()];
  if (First.Test->IsWholeEntry)
    return {runWhole(Via, Launch)};
  CaseRun Request{Via,
                  {},
                  std::move(OnProgress),
                  timeoutOf(Via),
                  Launch,
                  Part.IsComplete,
                  Part.TrustsConsole};
  for (size_t Position : Part.Tests)
    Request.Names.push_back(Chosen.Tests[Position].Test->Name);
  return frameworkNamed(First.Owner->Framework)->run(Request);
}

/// Why an entry must not start, or empty.
std::string obstacleTo(const Entry &E, StringRef BrokenFixture) {
  if (!BrokenFixture.empty())
    return ("the set-up of its fixture " + BrokenFixture + " failed").str();
  for (const std::string &File : E.property("REQUIRED_FILES"))
    if (!statusOf(joinPath(E.Run.Directory, File)))
      return "it requires " + File;
  return "";
}

} // namespace

size_t RunReport::count(Verdict Outcome) const {
  return llvm::count_if(Results, [&](const std::optional<CaseResult> &Result) {
    return Result && Result->Outcome == Outcome;
  });
}

RunReport runTests(const Selection &Chosen, ArrayRef<Job> Plan, unsigned Jobs,
                   RunObserver &Observer, Isolator Isolate) {
  Clock::time_point Start = Clock::now();

  std::vector<const Entry *> Entries;
  size_t Total = 0, Done = 0;
  for (const Job &J : Plan) {
    Entries.push_back(J.Via);
    Total += J.Tests.size();
  }

  RunReport Report;
  Report.Results.resize(Chosen.Tests.size());
  std::mutex Mutex;
  schedule(Entries, Jobs, [&](size_t Index, StringRef BrokenFixture) {
    const Job &J = Plan[Index];
    size_t Unreported = J.Tests.size();
    auto Progress = [&](StringRef Name) {
      std::lock_guard Lock(Mutex);
      if (Unreported > 0) {
        --Unreported;
        Observer.onProgress(++Done, Total, Name);
      }
    };

    std::vector<CaseResult> Results;
    if (std::string Obstacle = obstacleTo(*J.Via, BrokenFixture);
        !Obstacle.empty()) {
      Results.assign(J.Tests.size(), {Verdict::NotRun, 0, Obstacle});
    } else if (!Isolate) {
      Results = runPart(Chosen, J, runProcess, Progress);
    } else {
      for (size_t Position : J.Tests) {
        Results.push_back(Isolate(Position, [&](Launcher Launch) {
          return runPart(Chosen, {J.Via, {Position}}, Launch, [](StringRef) {})
              .front();
        }));
        Progress(Chosen.Tests[Position].Test->Name);
      }
    }

    std::lock_guard Lock(Mutex);
    if (Unreported > 0)
      Observer.onProgress(Done += Unreported, Total, J.Via->Name);
    bool Passed = true;
    for (auto [Position, Result] : llvm::zip(J.Tests, Results)) {
      if (Result.isBad()) {
        Passed = false;
        Observer.onFailure(Chosen.Tests[Position], Result);
      }
      // A test that several entries run must pass in all of them.
      std::optional<CaseResult> &Kept = Report.Results[Position];
      uint64_t Time = Result.Microseconds + (Kept ? Kept->Microseconds : 0);
      if (!Kept || !Kept->isBad())
        Kept = std::move(Result);
      Kept->Microseconds = Time;
    }
    return Passed;
  });
  Report.Seconds = std::chrono::duration<double>(Clock::now() - Start).count();
  return Report;
}

History historyAfter(const Selection &Chosen, const RunReport &Report,
                     const History &Past) {
  History Next;
  for (auto [Test, Result] : llvm::zip(Chosen.Tests, Report.Results)) {
    PastResult &Kept = Next[Test.id()];
    if (auto Known = Past.find(Test.id()); Known != Past.end())
      Kept.Microseconds = Known->second.Microseconds;
    Kept.IsPending |= Result ? Result->isBad() : Test.IsSelected;
    if (Result && !Kept.Microseconds)
      Kept.Microseconds = Result->Microseconds;
    // 0 means unknown, and shards would take a quick test for an average one.
    if (Result && !Result->isBad())
      Kept.Microseconds = std::max<uint64_t>(Result->Microseconds, 1);
  }
  return Next;
}

} // namespace tia
