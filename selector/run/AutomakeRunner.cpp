// `make check-TESTS` gets the chosen entries of one folder after another, and
// the launcher in a variable of the harness. Each verdict comes from the `.trs`
// file that the driver writes, or under `serial-tests` from the line "PASS: a".
#include "indexer/platform/ShellText.h"
#include "indexer/systems/Automake.h"
#include "selector/run/Launch.h"
#include "selector/run/Runners.h"
#include "selector/run/Transcript.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace tia {

namespace {

/// Of a test with these results, of which TAP gives several.
EntryEnd harnessVerdict(ArrayRef<StringRef> Results) {
  auto Says = [](Verdict Outcome, StringRef Word) {
    return EntryEnd{Outcome, false, ("Automake says \"" + Word + "\"").str()};
  };
  EntryEnd End = Says(Verdict::Skipped, "SKIP");
  for (StringRef Result : Results)
    if (Result == "FAIL" || Result == "XPASS" || Result == "ERROR")
      return Says(Verdict::Failed, Result);
    else if (Result != "SKIP")
      End = Says(Verdict::Passed, Result);
  return End;
}

/// One start of Make.
class HarnessRun {
public:
  /// It covers the starts from First up to Last.
  HarnessRun(const RunnerRequest &Request, RunnerListener &Listener,
             size_t First, size_t Last)
      : Request(Request), Listener(Listener), First(First), Last(Last),
        Common(*Request.Starts[First].Via),
        Folder(Request.Folder + "/" + std::to_string(First)),
        IsSerial(!Common.Id.ends_with(".log")) {}

  Error run() {
    Expected<Command> Run = prepare();
    if (!Run)
      return Run.takeError();
    Transcript Said;
    LineSplitter Lines;
    Expected<Outcome> Exit =
        runProcess(supervised(*Run), {.OnOutput = [&](StringRef Chunk) {
                     Said.add(Chunk);
                     Lines.add(Chunk, [&](StringRef Line) { addLine(Line); });
                   }});
    if (!Exit)
      return Exit.takeError();
    for (size_t Index = First; Index < Last && !IsSerial; ++Index)
      readResults(Index);
    return checkRunnerEnd("make", *Exit, HasFailures, Said);
  }

private:
  std::string fileOf(size_t Index, StringRef Ending) const {
    const Entry &Via = *Request.Starts[Index].Via;
    return joinPath(Via.Run.Directory,
                    (StringRef(Via.Id).rsplit('.').first + Ending).str());
  }

  Expected<Command> prepare() const {
    if (std::error_code Code = llvm::sys::fs::create_directories(Folder))
      return llvm::createFileError(Folder, Code);
    std::map<std::string, std::string> Values = {
        {"AM_COLOR_TESTS", "no"}, {"TEST_SUITE_LOG", Folder + "/suite.log"}};
    unsigned Processes = 1;
    for (size_t Index = First; Index < Last; ++Index) {
      const EntryStart &Start = Request.Starts[Index];
      const Entry &Via = *Start.Via;
      Processes = std::max(Processes, Start.Processes);
      Values[IsSerial ? "TESTS" : "TEST_LOGS"] += " " + Via.Id;
      // A result of an earlier run must not pass for one of this.
      if (!IsSerial)
        std::remove(fileOf(Index, ".trs").c_str());
      if (Start.JobFile.empty())
        continue;
      ArrayRef<std::string> Slot = Via.property(HarnessSlot);
      Values[Slot[0]] = Slot[1] + " " +
                        escapedForMake(inSingleQuotes(launcherPath()) +
                                       " --jobs " + inSingleQuotes(Folder)) +
                        " " + Slot[2];
      Strings Words = Via.Run.line();
      Words[0] = Via.property(HarnessProgram).front();
      if (std::error_code Code = llvm::sys::fs::create_link(
              Start.JobFile, Folder + "/" + jobKey(Via.Run.Directory, Words)))
        return llvm::createFileError(Folder, Code);
    }
    if (Values.contains("TESTS_ENVIRONMENT"))
      Values["AM_TESTS_ENVIRONMENT"];
    if (!Common.Arguments.empty())
      Values["AM_TESTS_FD_REDIRECT"] = escapedForMake(
          llvm::join(llvm::map_range(Common.Arguments, inSingleQuotes), " ") +
          " " + Common.property(HarnessRedirection).front());

    Command Run = makeCommand(Common.Run.Directory);
    for (StringRef Setting : Common.property(HarnessExports))
      Run.Environment[Setting.split('=').first.str()] =
          Setting.split('=').second;
    Run.Words.insert(
        Run.Words.end(),
        {"-j" + std::to_string(std::max(Request.Jobs / Processes, 1U)),
         "check-TESTS"});
    for (const auto &[Name, Value] : Values)
      Run.Words.push_back(Name + "=" + Value);
    return Run;
  }

  void addLine(StringRef Line) {
    if (!IsSerial) {
      if (auto [Result, Name] = Line.split(": ");
          isResult(Result) && !Name.contains(' '))
        Listener.onProgress(Name);
      return;
    }
    if (Next == Last)
      return;
    // The test's last line may lack its end.
    if (StringRef Rest = Line;
        Rest.consume_back(": " + Request.Starts[Next].Via->Id))
      for (StringRef Result : {"XPASS", "XFAIL", "PASS", "FAIL", "SKIP"})
        if (Rest.ends_with(Result))
          return finish(Next++, harnessVerdict(Result));
    Listener.onOutput(Next, (Line + "\n").str());
  }

  static bool isResult(StringRef Word) {
    return llvm::is_contained(
        {"PASS", "FAIL", "XPASS", "XFAIL", "SKIP", "ERROR"}, Word);
  }

  void readResults(size_t Index) {
    std::string File = fileOf(Index, ".trs"), Text = readText(File);
    std::vector<StringRef> Results;
    for (StringRef Line : llvm::split(Text, '\n'))
      if (Line = Line.trim(); Line.consume_front(":test-result:"))
        Results.push_back(Line.ltrim().take_while(llvm::isAlpha));
    if (!isRegularFile(File))
      return;
    EntryEnd End = harnessVerdict(Results);
    Listener.onOutput(Index, readText(fileOf(Index, ".log")));
    // Ctrl-C reaches the tests too, and what they do about it is no verdict.
    if (!interruption() || End.Outcome == Verdict::Passed)
      finish(Index, End);
  }

  void finish(size_t Index, const EntryEnd &End) {
    HasFailures |= End.Outcome == Verdict::Failed;
    if (!IsSerial || !interruption())
      Listener.onEnd(Index, End);
  }

  const RunnerRequest &Request;
  RunnerListener &Listener;
  const size_t First, Last;
  /// Under `serial-tests`, the start that is running.
  size_t Next = First;
  const Entry &Common;
  const std::string Folder;
  const bool IsSerial;
  bool HasFailures = false;
};

} // namespace

Error runWithAutomake(const RunnerRequest &Request, RunnerListener &Listener) {
  ArrayRef<EntryStart> Starts = Request.Starts;
  for (size_t First = 0, Last = 0; First < Starts.size() && !interruption();
       First = Last) {
    const Entry &Common = *Starts[First].Via;
    while (Last < Starts.size() &&
           Starts[Last].Via->Run.Directory == Common.Run.Directory &&
           Starts[Last].Via->Arguments == Common.Arguments)
      ++Last;
    if (Error Failed = HarnessRun(Request, Listener, First, Last).run())
      return Failed;
  }
  return Error::success();
}

} // namespace tia
