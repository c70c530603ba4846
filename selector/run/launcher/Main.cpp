// The launcher. ../Launch.h says what it does.
#include "indexer/systems/ExecCommand.h"
#include "selector/run/launcher/Child.h"
#include "selector/run/launcher/Client.h"
#include "selector/run/launcher/Job.h"
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

using namespace tia;

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory throws.
int main(int Count, char **Arguments) {
  StringRef Mode = Count > 1 ? Arguments[1] : "";
  if (Mode == "--exec")
    return execAsAsked({Arguments, Arguments + Count});
  holdSignals();
  if (Mode == "--runner" && Count > 2) {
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
  Words.erase(Words.begin(), Words.begin() + parseExecCommand(Words).Length);
  std::filesystem::path File = Arguments[2];
  if (std::error_code Ignored; Mode == "--jobs")
    File /= jobKey(std::filesystem::current_path(Ignored).native(), Words);
  std::ostringstream Bytes;
  Bytes << std::ifstream(File).rdbuf();
  LaunchJob Job;
  if (fromBytes(Bytes.view(), Job) && !Job.Expected.empty()) {
    // CTest leaves it to the launcher to find the program. The others have
    // spelled it as the program expects to see it.
    for (LaunchStep &Step : Job.Steps)
      if (Mode == "--jobs" && Step.Words[0] == Job.Expected[0])
        Step.Words[0] = Words[0];
    Words[0] = Job.Expected[0];
    if (Words == Job.Expected)
      carryOut(Job);
  }
  become(Words);
}
