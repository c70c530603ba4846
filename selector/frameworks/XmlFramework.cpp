#include "selector/frameworks/XmlFramework.h"
#include "selector/run/Transcript.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

TestRoots RootsByName::find(StringRef Test) const {
  TestRoots Result{Names.lookup(Test)};
  for (size_t Length = 1; Length < Test.size(); ++Length)
    llvm::append_range(Result.Nodes, Prefixes.lookup(Test.take_front(Length)));
  return Result;
}

Expected<Listing> XmlFramework::listWith(Command Run, const Strings &Arguments,
                                         ListReader Read) {
  auto Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  std::string File = (*Scratch)->Path + "/list";
  for (StringRef Word : Arguments) {
    bool NamesFile = Word.consume_back("@FILE@");
    Run.Words.push_back(NamesFile ? Word.str() + File : Word.str());
  }
  std::string Output;
  constexpr size_t MostOutput = size_t{256} << 20;
  auto Keep = [&](StringRef Chunk) {
    if (Output.size() < MostOutput)
      Output += Chunk;
  };
  Expected<Outcome> Result =
      runProcess(Run, {.TimeoutSeconds = listingTimeout(), .OnOutput = Keep});
  if (!Result)
    return Result.takeError();
  Result->Output = std::move(Output);
  if (std::optional<Listing> Names = Read(*Result, File)) {
    Names->EndedCleanly |= Result->succeeded();
    return std::move(*Names);
  }
  return failure("it " + Result->describe() + " without a complete answer to " +
                 Arguments.front());
}

std::string XmlFramework::describeFailures(const XmlElement &Case) {
  std::string Text;
  for (const XmlElement &Part : Case.Children) {
    if (Part.Tag == "TestingTime" || Part["success"] == "true")
      continue;
    StringRef File = Part["filename"].empty() ? Part["file"] : Part["filename"];
    if (!File.empty())
      Text += (File + ":" + Part["line"] + ": " + Part.Tag + " " +
               Part["name"] + Part["type"] + "\n")
                  .str();
    if (StringRef Own = StringRef(Part.Text).trim(); !Own.empty())
      Text += "  " + Own.str() + "\n";
    Text += describeFailures(Part);
  }
  return Text;
}

uint64_t XmlFramework::microseconds(StringRef Seconds) {
  double Value = 0;
  llvm::to_float(Seconds, Value);
  return static_cast<uint64_t>(std::clamp(Value, 1e-6, 1e9) * 1e6);
}

std::vector<CaseResult> XmlFramework::run(const CaseRun &Request) const {
  // A case that ends the process takes later ones with it, and may leave no
  // trace in the report. Halving the rest finds it.
  CaseResults Results;
  std::vector<Strings> Work = inBatches(Request.Names);
  while (!Work.empty()) {
    Strings Names = std::move(Work.back());
    Work.pop_back();
    runOnce(Request, Names, Results);
    size_t Asked = Names.size();
    llvm::erase_if(Names, [&](const std::string &Name) {
      if (Results.contains(Name))
        Request.OnProgress(Name);
      return Results.contains(Name);
    });
    if (Names.size() == Asked) {
      Work.push_back(ArrayRef(Names).drop_front(Asked / 2).vec());
      Names.resize(Asked / 2);
    }
    if (!Names.empty())
      Work.push_back(std::move(Names));
  }
  std::vector<CaseResult> InOrder;
  InOrder.reserve(Request.Names.size());
  for (const std::string &Name : Request.Names)
    InOrder.push_back(Results[Name]);
  return InOrder;
}

void XmlFramework::runOnce(const CaseRun &Request, const Strings &Names,
                           CaseResults &Results) const {
  Transcript Printed;
  CaseResults Reported;
  auto Start = [&]() -> Expected<Outcome> {
    auto Scratch = ScratchFolder::create();
    if (!Scratch)
      return Scratch.takeError();
    Command Run = commandFor(Request.Via.Run, Names);
    llvm::append_range(Run.Words, reportArguments((*Scratch)->Path));
    Expected<Outcome> Exit = Request.Launch(
        Run, {.TimeoutSeconds = Request.TimeoutSeconds,
              .OnOutput = [&](StringRef Chunk) { Printed.add(Chunk); }});
    Reported = readResults((*Scratch)->Path);
    return Exit;
  };
  Expected<Outcome> Exit = Start();
  if (!Exit) {
    std::string Cause = toString(Exit.takeError());
    for (const std::string &Name : Names)
      Results[Name] = {Verdict::NotRun, 0, Cause};
    return;
  }

  std::string Output = Printed.text();
  std::string Ending = "the program " + Exit->describe();
  bool IsComplete = llvm::all_of(
      Names, [&](const std::string &N) { return Reported.contains(N); });
  bool AnyFailed = llvm::any_of(
      Reported, [](const auto &Case) { return Case.second.isBad(); });
  // A leak check or an exit handler can fail the program after every case.
  // Catch2 also does when all its cases skip.
  bool AnyPassed = llvm::any_of(Reported, [](const auto &Case) {
    return Case.second.Outcome == Verdict::Passed;
  });
  std::string Cause = entryFailure(Request.Via, Output);
  if (Cause.empty() && IsComplete && AnyPassed && !AnyFailed &&
      !Exit->succeeded())
    Cause = Ending + " although this test passed";

  for (const std::string &Name : Names) {
    CaseResult Result;
    if (auto Own = Reported.find(Name); Own != Reported.end())
      Result = Own->second;
    else if (Names.size() == 1 || Exit->TimedOut)
      Result = {Names.size() == 1 ? Verdict::Failed : Verdict::NotRun, 0,
                Ending + " without a result for this test"};
    else
      continue;
    if (!Cause.empty() && !Result.isBad())
      Result = {Verdict::Failed, Result.Microseconds, Cause};
    Result.Output =
        Result.isBad() ? Result.Output + std::exchange(Output, "") : "";
    Results[Name] = std::move(Result);
  }
}

} // namespace tia
