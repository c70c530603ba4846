#include "selector/run/launcher/Job.h"
#include "selector/run/launcher/Capture.h"
#include "selector/run/launcher/Child.h"
#include "selector/watch/Watch.h"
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

StepEnd runStep(const LaunchJob &Job, const LaunchStep &Step, bool &IsTold) {
  StepEnd End;
  auto Run = [&] {
    IsTold = runChild(Step.Words, Job.TimeoutMicroseconds,
                      OnTermination::PassOn, End);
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
