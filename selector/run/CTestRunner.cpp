// CTest gets only the chosen entries, each with the launcher in front.
//
// Its verdicts are read from `ctest -V` as they come, since it writes no report
// once it is interrupted. There, each line of a test starts with its number, so
// no test can pass for CTest itself:
//
//       Start 2: name
//   2: Test timeout computed to be: 1500
//   2: what the test prints
//   2/7 Test #2: name .........***Failed  Required regular expression not
//   found.
#include "indexer/systems/CTest.h"
#include "selector/run/Runners.h"
#include "selector/run/Transcript.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <chrono>

namespace tia {

namespace {

CTestScript scriptFor(const RunnerRequest &Request) {
  CTestScript Script{.RunsTests = true};
  for (auto [Index, Start] : llvm::enumerate(Request.Starts)) {
    const Entry &Via = *Start.Via;
    Strings Before;
    if (!Start.JobFile.empty())
      Before = {launcherPath(), "--job", Start.JobFile};
    for (const auto &[Key, Value] :
         {std::pair("start", std::to_string(Index)),
          std::pair("before", cmakeArguments(Before)),
          std::pair("after", cmakeArguments(Via.Arguments))})
      if (!Value.empty())
        Script.Prologue +=
            "set(tia-" + (Key + Via.Id) + cmakeArguments({Value}) + ")\n";
    if (Start.Processes > 1)
      Script.Epilogue += "set_tests_properties(" + cmakeArguments({Via.Name}) +
                         " PROPERTIES PROCESSORS " +
                         std::to_string(Start.Processes) + ")\n";
    if (Request.LiftsTimeouts && !Before.empty())
      Script.Epilogue += "set_tests_properties(" + cmakeArguments({Via.Name}) +
                         " PROPERTIES TIMEOUT 10000000)\n";
  }
  Script.ForEachTest = R"cmake(
  if(NOT DEFINED tia-start${id})
    return()
  endif()
  string(LENGTH "${ARGV0}" length)
  set_property(GLOBAL APPEND_STRING PROPERTY tia-order "${tia-start${id}} ${length}\n")
  set(before "${tia-before${id}}")
  set(after "${tia-after${id}}")
)cmake";
  Script.Epilogue += "get_property(order GLOBAL PROPERTY tia-order)\n"
                     "file(WRITE" +
                     cmakeArguments({Request.Folder + "/order"}) +
                     " \"${order}\")\n";
  return Script;
}

/// With several jobs, CTest starts with the entries that failed or took long.
Error writeCosts(const RunnerRequest &Request) {
  std::string Costs, Failed;
  for (const EntryStart &Start : Request.Starts) {
    // CTest reads no further than such a name.
    if (Start.Via->Name.find_first_of(" \n") != std::string::npos)
      continue;
    Costs += Start.Via->Name + " 1 " + std::to_string(Start.Seconds) + "\n";
    Failed += Start.HasFailed ? Start.Via->Name + "\n" : "";
  }
  std::string Folder = Request.Folder + "/Testing/Temporary";
  if (std::error_code Code = llvm::sys::fs::create_directories(Folder))
    return llvm::createFileError(Folder, Code);
  return writeAtomically(Folder + "/CTestCostData.txt",
                         Costs + "---\n" + Failed);
}

EntryEnd parseStatus(StringRef Status) {
  // What follows is "    0.01 sec".
  if (Status.consume_back(" sec"))
    Status = Status.rtrim("0123456789.");
  Status = Status.trim("* ");
  EntryEnd End{Verdict::Failed, Status.starts_with("Timeout")};
  if (Status.starts_with("Passed"))
    End.Outcome = Verdict::Passed;
  else if (Status.starts_with("Skipped"))
    End.Outcome = Verdict::Skipped;
  else if (Status.starts_with("Not Run"))
    End.Outcome = Verdict::NotRun;
  llvm::SmallVector<StringRef> Words;
  llvm::SplitString(Status, Words);
  End.Cause = "CTest says \"" + llvm::join(Words, " ") + "\"";
  return End;
}

class CTestConsole {
public:
  CTestConsole(const RunnerRequest &Request, RunnerListener &Listener)
      : Request(Request), Listener(Listener) {}

  void addLine(StringRef Line) {
    // A name may hold line breaks.
    if (!Unfinished.empty())
      return addVerdict(std::exchange(Unfinished, "") + "\n" + Line.str());
    StringRef Rest = Line;
    if (Numbered *Test = consumeNumber(Rest))
      return addOutput(*Test, Rest);
    Rest = Line.ltrim();
    if (Numbered *Test = Rest.consume_front("Start ")
                             ? consumeNumber(Rest = Rest.ltrim())
                             : nullptr) {
      Test->Began = std::chrono::steady_clock::now();
      Test->IsRunning = true;
      Test->IsPrinting = false;
      return;
    }
    addVerdict(Line.str());
  }

  bool HasFailures = false;
  /// CTest's own words.
  Transcript Remarks;

private:
  struct Numbered {
    size_t Start = 0, NameLength = 0;
    bool IsRunning = false;
    /// CTest has finished telling how it starts the test.
    bool IsPrinting = false;
    std::chrono::steady_clock::time_point Began;
  };

  /// CTest numbers them in the order in which they are added.
  std::vector<Numbered> &tests() {
    if (Tests.empty()) {
      std::string Order = readText(Request.Folder + "/order");
      for (StringRef Line : llvm::split(Order, '\n'))
        if (Numbered Test;
            llvm::to_integer(Line.split(' ').first, Test.Start) &&
            llvm::to_integer(Line.split(' ').second, Test.NameLength))
          Tests.push_back(Test);
    }
    return Tests;
  }

  /// Of "12: ".
  Numbered *consumeNumber(StringRef &Text) {
    size_t Number = 0;
    if (Text.consumeInteger(10, Number) || !Text.consume_front(": ") ||
        Number - 1 >= tests().size())
      return nullptr;
    return &Tests[Number - 1];
  }

  void addOutput(Numbered &Test, StringRef Line) {
    if (Test.IsPrinting)
      Listener.onOutput(Test.Start, (Line + "\n").str());
    Test.IsPrinting |= Line.starts_with("Test timeout");
  }

  void addVerdict(const std::string &Line) {
    StringRef Rest = StringRef(Line).ltrim(" /0123456789");
    Numbered *Test = nullptr;
    if (Rest.consume_front("Test ") && (Rest = Rest.ltrim()).consume_front("#"))
      Test = consumeNumber(Rest);
    if (!Test || !Test->IsRunning)
      return Remarks.add(Line + "\n");
    if (Rest.size() <= Test->NameLength) {
      Unfinished = Line;
      return;
    }
    Rest = Rest.substr(Test->NameLength).ltrim(' ');
    EntryEnd End = parseStatus(Rest.ltrim('.'));
    End.Microseconds = (std::chrono::steady_clock::now() - Test->Began) /
                       std::chrono::microseconds(1);
    // It has just said why.
    if (std::string Said = Remarks.text(); End.Outcome == Verdict::NotRun)
      End.Cause += ": " + StringRef(Said).rtrim().rsplit('\n').second.str();
    Remarks = {};
    Test->IsRunning = false;
    HasFailures |=
        End.Outcome == Verdict::Failed || End.Outcome == Verdict::NotRun;
    // Ctrl-C reaches the tests too, and what they do about it is no verdict.
    if (!interruption())
      Listener.onEnd(Test->Start, End);
  }

  const RunnerRequest &Request;
  RunnerListener &Listener;
  std::vector<Numbered> Tests;
  std::string Unfinished;
};

} // namespace

Error runWithCTest(const RunnerRequest &Request, RunnerListener &Listener) {
  Expected<Command> Run = prepareCTest(Request.Paths, Request.Filter,
                                       Request.Folder, scriptFor(Request));
  if (!Run)
    return Run.takeError();
  if (Error Failed = writeCosts(Request))
    return Failed;
  Strings &Words = Run->Words;
  // Of two values for an option, the later one counts.
  Words.insert(Words.end(), {"-V", "--no-tests=error", "-j", "1"});
  llvm::append_range(Words, Request.Filter.RunOptions);
  if (Request.Jobs)
    Words.insert(Words.end(), {"-j", std::to_string(Request.Jobs)});
  if (Request.TimeoutSeconds > 0)
    Words.insert(Words.end(),
                 {"--timeout", std::to_string(Request.TimeoutSeconds)});
  Run->Environment["CTEST_OUTPUT_ON_FAILURE"] = std::nullopt;

  CTestConsole Console(Request, Listener);
  LineSplitter Lines;
  Expected<Outcome> Exit = runProcess(
      supervised(*Run), {.OnOutput = [&](StringRef Chunk) {
        Lines.add(Chunk, [&](StringRef Line) { Console.addLine(Line); });
      }});
  if (!Exit)
    return Exit.takeError();
  return checkRunnerEnd("CTest", *Exit, Console.HasFailures, Console.Remarks);
}

} // namespace tia
