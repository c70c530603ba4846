#include "selector/run/launcher/Job.h"
#include "selector/run/launcher/Capture.h"
#include "selector/run/launcher/Child.h"
#include "selector/watch/Watch.h"
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sys/file.h>

namespace tia {

namespace files = std::filesystem;

static void copyReport(const LaunchStep &Step) {
  std::error_code Code;
  files::path Wanted = Step.CopyTo, Target = Wanted;
  files::create_directories(Wanted.parent_path(), Code);
  for (int Number = 1; Step.KeepsOlderCopies && files::exists(Target, Code);
       ++Number)
    Target.replace_filename(Wanted.stem().string() + "_" +
                            std::to_string(Number) +
                            Wanted.extension().string());
  if (std::ifstream Report{Step.CopyFrom})
    std::ofstream(Target) << Report.rdbuf();
}

/// Gives the settings that undo it. A name alone unsets the variable.
static Strings setVariables(const Strings &Settings) {
  Strings Before;
  for (StringRef Setting : Settings) {
    std::string Name = Setting.split('=').first.str();
    const char *Old = std::getenv(Name.c_str());
    Before.insert(Before.begin(), Old ? Name + "=" + Old : Name);
    if (Setting.contains('='))
      setenv(Name.c_str(), Setting.data() + Name.size() + 1, 1);
    else
      unsetenv(Name.c_str());
  }
  return Before;
}

static bool runOneOfParts(const LaunchStep &Step, size_t Index,
                          uint64_t TimeoutMicroseconds, StepEnd &End) {
  const LaunchPart &Part = Step.Parts[Index];
  Strings Words = Step.Words;
  Words.insert(Words.end(), Part.Arguments.begin(), Part.Arguments.end());
  Strings Before = setVariables(Part.Environment);
  std::optional<Capture> Output;
  if (Step.KeepsOutput)
    Output.emplace(Capture::Clock::time_point::min());
  bool IsTold =
      runChild(Words, TimeoutMicroseconds, OnTermination::PassOn, End);
  setVariables(Before);
  std::string Prefix = prefixOfPart(Step.Prefix, Index);
  if (Output) {
    Output->stop();
    std::ofstream(Prefix + ".out") << Output->Text;
  }
  std::ofstream(Prefix + ".end") << encodeStepEnd(End);
  return IsTold;
}

/// As runChild. The parts share the time limit.
static bool runInTurn(const LaunchStep &Step, uint64_t Limit, StepEnd &Sum) {
  for (size_t Index = 0; Index < Step.Parts.size(); ++Index) {
    StepEnd End;
    uint64_t Left = Limit > Sum.Microseconds ? Limit - Sum.Microseconds : 1;
    bool IsTold = runOneOfParts(Step, Index, Limit ? Left : 0, End);
    Sum.Microseconds += End.Microseconds;
    Sum.TimedOut = End.TimedOut;
    Sum.StartError = End.StartError;
    if (End.Signal && !Sum.Signal)
      Sum.Signal = End.Signal;
    // The runner may take one status for a skip, which must hide no failure.
    if (End.ExitCode && End.ExitCode != Step.SkipStatus)
      Sum.ExitCode =
          Sum.ExitCode && Sum.ExitCode != End.ExitCode ? 1 : End.ExitCode;
    // The parts that are left have not passed.
    if (IsTold && !Sum.ExitCode && !Sum.Signal && Index + 1 < Step.Parts.size())
      Sum.Signal = SIGTERM;
    if (IsTold || End.TimedOut || !End.StartError.empty())
      return IsTold;
  }
  return false;
}

StepEnd runStep(const LaunchJob &Job, const LaunchStep &Step, bool &IsTold) {
  StepEnd End;
  auto Run = [&] {
    IsTold = Step.Parts.empty() ? runChild(Step.Words, Job.TimeoutMicroseconds,
                                           OnTermination::PassOn, End)
                                : runInTurn(Step, Job.TimeoutMicroseconds, End);
  };
  if (Job.Watches)
    End.WatchError = toString(watch(Run, End.Seen, [&](Interference Level) {
      std::ofstream(Step.Prefix + ".interference") << toBytes(Level);
    }));
  if (!Job.Watches || !End.WatchError.empty())
    Run();
  if (!Step.CopyTo.empty())
    copyReport(Step);
  std::ofstream(Step.Prefix + ".end") << encodeStepEnd(End);
  return End;
}

static StepEnd runPart(const LaunchJob &Job, const LaunchStep &Step) {
  bool IsTold = false;
  Capture Output(Capture::Clock::time_point::max());
  StepEnd End = runStep(Job, Step, IsTold);
  Output.stop();
  // The lock lasts until this process ends, so that outputs do not mix.
  flock(open((Job.Steps.front().Prefix + ".lock").c_str(),
             O_RDONLY | O_CREAT | O_CLOEXEC, S_IRUSR),
        LOCK_EX);
  Output.release();
  return End;
}

void carryOut(const LaunchJob &Job) {
  if (Job.IsParallel)
    endLike(inCopies(Job.Steps.size(),
                     [&](size_t I) { return runPart(Job, Job.Steps[I]); }));
  StepEnd Verdict;
  bool IsTold = false;
  for (const LaunchStep &Step : Job.Steps) {
    StepEnd End = runStep(Job, Step, IsTold);
    if (!Verdict.ExitCode && !Verdict.Signal)
      Verdict = {End.ExitCode, End.Signal};
    if (IsTold)
      break;
  }
  endLike(Verdict);
}

} // namespace tia
