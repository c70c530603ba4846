#include "selector/run/launcher/Callers.h"
#include "selector/run/launcher/ProcessStatus.h"
#include "llvm/ADT/STLExtras.h"
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace tia {

namespace {

struct ProcessFacts : ProcessStatus {
  std::string Program;
  Strings Words;
};

std::string whereLinkLeads(const std::string &Path) {
  std::error_code Ignored;
  return std::filesystem::read_symlink(Path, Ignored);
}

ProcessFacts factsOf(uint32_t Process) {
  return {statusOfProcess(Process),
          whereLinkLeads("/proc/" + std::to_string(Process) + "/exe"),
          wordsOfProcess(Process, "cmdline")};
}

Caller callerOf(const ProcessFacts &Process) {
  // A script's name follows that of its interpreter.
  auto IsNamed = [&](std::initializer_list<StringRef> Names, size_t Words = 1) {
    return llvm::any_of(
        ArrayRef(Process.Words).take_front(Words), [&](StringRef Word) {
          return llvm::is_contained(Names, Word.substr(Word.rfind('/') + 1));
        });
  };
  if (IsNamed({"ctest", "ctest3"}))
    return Caller::CTest;
  if (IsNamed({"meson", "meson.py", "meson.pyz", "mesonbuild.mesonmain"}, 3))
    return llvm::is_contained(Process.Words, "test") ? Caller::Meson
                                                     : Caller::BuildTool;
  if (IsNamed({"tap-driver.sh", "tap-driver.pl", "tap-driver", "prove"}, 3))
    return Caller::TapDriver;
  return IsNamed({"make", "gmake", "ninja", "ninja-build", "cmake"})
             ? Caller::BuildTool
             : Caller::Shell;
}

bool isDebugged() {
  std::ifstream Status("/proc/self/status");
  for (std::string Line; std::getline(Status, Line);)
    if (Line.starts_with("TracerPid:"))
      return Line != "TracerPid:\t0";
  return true;
}

} // namespace

std::optional<Callers> findCallers(const std::string &TiaProgram) {
  if (isDebugged())
    return std::nullopt;
  Callers Found{Caller::Shell, static_cast<uint32_t>(getpid())};
  ProcessFacts Own = factsOf(Found.Owner);
  std::string StartTime = Own.StartTime;
  for (uint32_t Id = Own.Parent; Id != 0;) {
    ProcessFacts Above = factsOf(Id);
    if (Above.Program == Own.Program || Above.Program == TiaProgram)
      return std::nullopt;
    if (Found.From == Caller::Shell &&
        (Found.From = callerOf(Above)) >= Caller::CTest) {
      if (Id != Own.Parent)
        return std::nullopt;
      Found.Owner = Id;
      StartTime = Above.StartTime;
    }
    Id = Above.Parent;
  }
  Found.OwnerName = whereLinkLeads("/proc/self/ns/pid") +
                    std::to_string(Found.Owner) + "-" + StartTime;
  return Found;
}

} // namespace tia
