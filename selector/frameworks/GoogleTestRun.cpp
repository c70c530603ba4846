#include "selector/frameworks/GoogleTestRun.h"
#include "selector/frameworks/GoogleTestReport.h"
#include "selector/run/Transcript.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include <chrono>

namespace tia {
namespace {

/// Follows `[ RUN      ] A.B` and `[       OK ] A.B (0 ms)`. The report decides
/// if there is one.
class Console {
public:
  explicit Console(const CaseRun &Request) : Request(Request) {}

  void add(StringRef Chunk) {
    All.add(Chunk);
    for (; Chunk.contains('\n'); Chunk = Chunk.split('\n').second) {
      Line += Chunk.split('\n').first;
      addLine(std::exchange(Line, ""));
    }
    Line += Chunk;
    if (Line.size() > Transcript::Limit)
      Current.add(std::exchange(Line, ""));
  }

  bool showsAll(const Strings &Names) const {
    return HasSummary && llvm::all_of(Names, [&](const std::string &Name) {
             return Ended.contains(Name);
           });
  }
  /// After a failure, GoogleTest itself skips cases that should have run: those
  /// of a suite whose set-up failed, and all with --gtest_fail_fast.
  bool mayHideOmissions(const Outcome &Exit) const {
    return HasSkips && (HasFailures || !Exit.succeeded());
  }
  std::string unfinishedOutput() const { return Current.text() + Line; }

  CaseResults Ended;
  /// The case that has begun and not ended.
  std::string Running;
  /// The failures listed after the last summary, even if a gap left a case
  /// running. Nothing without a summary.
  std::optional<llvm::StringSet<>> ClosingFailures;
  Transcript All;

private:
  void addLine(StringRef Text) {
    StringRef Failed =
        Text.split("[  FAILED  ] ").second.split(", where ").first;
    if (Text.split("[==========] ").second.contains(" ran.")) {
      ClosingFailures.emplace();
      HasSummary = Running.empty();
    } else if (ClosingFailures && !Failed.empty()) {
      ClosingFailures->insert(Failed);
    }
    if (StringRef Name = Text.split("[ RUN      ] ").second;
        !Name.empty() && Running.empty()) {
      Running = Name;
      HasSummary = false;
      ClosingFailures.reset();
      Current = {};
      Began = std::chrono::steady_clock::now();
      return;
    }
    if (Running.empty())
      return addLateFailure(Failed);
    for (auto [Mark, Outcome] : {std::pair("[       OK ] ", Verdict::Passed),
                                 std::pair("[  SKIPPED ] ", Verdict::Skipped),
                                 std::pair("[  FAILED  ] ", Verdict::Failed)})
      if (Text.split(Mark).second.starts_with(Running))
        return end(Outcome);
    Current.add(Text);
    Current.add("\n");
  }

  /// A listener can fail a case after its own line was printed.
  void addLateFailure(StringRef Name) {
    HasFailures |= !Name.empty();
    if (auto Case = Ended.find(std::string_view(Name)); Case != Ended.end())
      Case->second.Outcome = Verdict::Failed;
  }

  void end(Verdict Outcome) {
    CaseResult &Result = Ended[Running];
    Result.Microseconds +=
        std::chrono::duration_cast<std::chrono::microseconds>(
            std::chrono::steady_clock::now() - Began)
            .count();
    Result.WasPrinted = true;
    HasSkips |= Outcome == Verdict::Skipped;
    if (Result.Outcome != Verdict::Failed)
      Result.Outcome = Outcome;
    if (Outcome == Verdict::Failed)
      Result.Output = Current.text();
    Request.OnProgress(std::exchange(Running, ""));
  }

  const CaseRun &Request;
  std::string Line;
  Transcript Current;
  /// It came after the last case had ended.
  bool HasSummary = false;
  bool HasSkips = false, HasFailures = false;
  std::chrono::steady_clock::time_point Began;
};

/// Some of a request's cases, in one process.
class Attempt {
public:
  Attempt(const CaseRun &Request, const Strings &Names)
      : Request(Request), Names(Names), Out(Request) {}

  /// Adds a result for at least one of Names.
  void run(Command Unfiltered, std::string Filter, CaseResults &Results) {
    Expected<Outcome> Exit = start(std::move(Unfiltered), std::move(Filter));
    if (Exit)
      return judge(*Exit, Results);
    std::string Cause = toString(Exit.takeError());
    for (const std::string &Name : Names)
      Results[Name] = {Verdict::NotRun, 0, Cause};
  }

private:
  Expected<Outcome> start(Command Run, std::string Filter) {
    auto Scratch = ScratchFolder::create();
    if (!Scratch)
      return Scratch.takeError();
    const std::string &Folder = (*Scratch)->Path;
    // One argument holds only a few thousand names.
    if (std::string Flags = Folder + "/flags"; Names.size() > 1) {
      if (Error Failed = writeAtomically(Flags, Filter + "\n"))
        return Failed;
      Filter = "--gtest_flagfile=" + Flags;
    }
    Run.Words.insert(Run.Words.end(), {Filter, "--gtest_color=no"});
    return Request.TrustsConsole ? runByConsole(Run, Folder)
                                 : runWithReport(std::move(Run), Folder);
  }

  Expected<Outcome> launch(const Command &Run) {
    return Request.Launch(
        Run, {.TimeoutSeconds = Request.TimeoutSeconds,
              .OnOutput = [&](StringRef Chunk) { Out.add(Chunk); }});
  }

  Expected<Outcome> runWithReport(Command Run, const std::string &Folder) {
    std::string File = Folder + "/report.json";
    Run.Words.push_back("--gtest_output=json:" + File);
    Expected<Outcome> Exit = launch(Run);
    Written = readGoogleTestReport(File);
    return Exit;
  }

  bool isConsoleEnough(const Outcome &Exit) const {
    return Out.showsAll(Names) && !Out.mayHideOmissions(Exit);
  }

  Expected<Outcome> runByConsole(const Command &Run,
                                 const std::string &Folder) {
    // GoogleTest makes this file when it begins, and removes it when it ends.
    std::string Unfinished = Folder + "/unfinished";
    Command Watched = Run;
    Watched.Environment["TEST_PREMATURE_EXIT_FILE"] = Unfinished;
    Expected<Outcome> Exit = launch(Watched);
    if (Exit && isConsoleEnough(*Exit))
      Written = Out.Ended;
    if (!Exit || Written || Exit->Signal || llvm::sys::fs::exists(Unfinished))
      return Exit;
    return fillGaps(Run, Folder, *Exit);
  }

  /// The report of a second run has what the program printed in another way or
  /// place, and says which skips were omissions. It takes back no failure.
  Outcome fillGaps(const Command &Run, const std::string &Folder,
                   const Outcome &First) {
    Attempt Again(Request, Names);
    std::optional<Outcome> Second =
        llvm::expectedToOptional(Again.runWithReport(Run, Folder));
    // A case that starts another GoogleTest program loses the file above.
    bool EndedEarly = !Out.ClosingFailures && Again.Out.showsAll(Names);
    if (!Second || !Again.Written || EndedEarly)
      return First;
    Written = std::move(Again.Written);
    for (const std::string &Name : Names)
      if (Out.ClosingFailures && Out.ClosingFailures->contains(Name))
        (*Written)[Name].Outcome = Verdict::Failed;
    return Second->Signal || Second->ExitCode > First.ExitCode ? *Second
                                                               : First;
  }

  void judge(const Outcome &Exit, CaseResults &Results) {
    bool CaseEndedProcess = !Written && llvm::is_contained(Names, Out.Running);
    bool SkipsAreMeant = isConsoleEnough(Exit), AnyFailed = false;
    for (const std::string &Name : Names) {
      CaseResult Result = Out.Ended[Name];
      if (Written) {
        const CaseResult &Reported = (*Written)[Name];
        // To the report, a case that its suite's set-up skips never began.
        bool IsSkippedBySuite = SkipsAreMeant &&
                                Result.Outcome == Verdict::Skipped &&
                                Reported.Outcome == Verdict::NotRun;
        // The report knows only the last round of --gtest_repeat.
        if (Result.Outcome != Verdict::Failed && !IsSkippedBySuite)
          Result.Outcome = Reported.Outcome;
        Result.Microseconds =
            std::max(Result.Microseconds, Reported.Microseconds);
      } else if (Name == Out.Running) {
        Result = {Verdict::Failed, 0,
                  "the program " + Exit.describe() + " during this test",
                  Out.unfinishedOutput()};
      }
      if (Result.Outcome == Verdict::NotRun && CaseEndedProcess &&
          !Exit.TimedOut)
        continue;
      if (Result.Outcome == Verdict::NotRun)
        Result.Cause = "the program " + Exit.describe() + " without running it";
      else if (Result.Outcome == Verdict::Failed && Result.Output.empty() &&
               Written)
        Result.Output = Out.All.text();
      AnyFailed |= Result.Outcome == Verdict::Failed;
      Results[Name] = std::move(Result);
    }

    // A leak check, an exit handler or a suite's set-up can fail the program
    // although every case passed. Any of them may be the cause.
    std::string Cause = entryFailure(Request.Via, Out.All.text());
    if (Cause.empty() && !CaseEndedProcess &&
        (!Written || Exit.Signal || Exit.ExitCode > (AnyFailed ? 1 : 0)))
      Cause = "the program " + Exit.describe() +
              (Written || !Exit.succeeded() ? " although this test passed"
                                            : " without a report");
    std::string Output = Out.All.text();
    if (!Cause.empty())
      for (const std::string &Name : Names)
        if (auto Own = Results.find(Name);
            Own != Results.end() && Own->second.Outcome != Verdict::Failed) {
          if (Own->second.Outcome != Verdict::NotRun)
            Own->second = {Verdict::Failed, Own->second.Microseconds, Cause};
          Own->second.Output = std::exchange(Output, "");
        }
  }

  const CaseRun &Request;
  const Strings &Names;
  Console Out;
  /// Nothing if the process ended before GoogleTest did.
  std::optional<CaseResults> Written;
};

} // namespace

std::vector<CaseResult> runGoogleTest(const CaseRun &Request,
                                      const Command &Unfiltered,
                                      StringRef OwnFilter) {
  // A case that ends the process takes the later ones with it, so those get
  // another process.
  CaseResults Results;
  for (Strings Left = Request.Names; !Left.empty();) {
    // A long filter takes time to apply.
    Attempt(Request, Left)
        .run(Unfiltered,
             Request.IsComplete && Results.empty()
                 ? ("--gtest_filter=" + OwnFilter).str()
                 : googleTest().filterArguments(Left).front(),
             Results);
    llvm::erase_if(Left,
                   [&](const std::string &N) { return Results.contains(N); });
  }
  std::vector<CaseResult> InOrder;
  InOrder.reserve(Request.Names.size());
  for (const std::string &Name : Request.Names)
    InOrder.push_back(Results[Name]);
  return InOrder;
}

} // namespace tia
