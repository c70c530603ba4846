// The launcher. ../Launch.h says what it does.
#include "selector/run/launcher/Child.h"
#include "selector/watch/Watch.h"
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

using namespace tia;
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

/// Ends like the first step that fails.
[[noreturn]] static void carryOut(const LaunchJob &Job) {
  StepEnd Verdict;
  for (const LaunchStep &Step : Job.Steps) {
    StepEnd End;
    bool IsTold = false;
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
    if (!Verdict.ExitCode && !Verdict.Signal)
      Verdict = {End.ExitCode, End.Signal};
    if (IsTold)
      break;
  }
  endLike(Verdict);
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory throws.
int main(int Count, char **Arguments) {
  holdSignals();
  StringRef Mode = Count > 2 ? Arguments[1] : "";
  if (Mode == "--runner") {
    StepEnd End;
    runChild({Arguments + 2, Arguments + Count}, 0, OnTermination::EndAll, End);
    if (!End.StartError.empty())
      std::fprintf(stderr, "%s\n", End.StartError.c_str());
    endLike(End);
  }
  if (Count < 4 || (Mode != "--job" && Mode != "--jobs")) {
    std::fputs("This program is a part of `tia run`.\n", stderr);
    return 1;
  }

  Strings Words(Arguments + 3, Arguments + Count);
  files::path File = Arguments[2];
  if (std::error_code Ignored; Mode == "--jobs")
    File /= jobKey(files::current_path(Ignored).native(), Words);
  std::ostringstream Bytes;
  Bytes << std::ifstream(File).rdbuf();
  LaunchJob Job;
  if (fromBytes(Bytes.view(), Job) && !Job.Expected.empty()) {
    Words[0] = Job.Expected[0];
    if (Words == Job.Expected)
      carryOut(Job);
  }
  become(Words);
}
