#include "indexer/platform/Loader.h"
#include "indexer/platform/ObjectFiles.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

StringRef withoutVersion(StringRef Path) {
  StringRef Stem = Path.rtrim(".0123456789");
  return Stem.ends_with(".so") ? Stem : Path;
}

/// Empty for a static program.
static std::string loaderOf(const Loadable &Program) {
  if (!Program.IsLibrary)
    return Program.Interpreter;
  static const std::string Own =
      llvm::expectedToOptional(readLinkedFile("/proc/self/exe"))
          .value_or(LinkedFile())
          .Interpreter.str();
  return Own;
}

static Strings questionOf(const std::string &Loader, const Loadable &Program,
                          const Command &Run) {
  Strings Question = {
      Loader, llvm::sys::path::parent_path(Program.Path).str(), Run.Directory,
      Program.Needs ? llvm::utostr(Program.Needs) : Program.Path};
  for (const auto &[Name, Value] : Run.Environment)
    if (Name.starts_with("LD_") || Name.starts_with("GLIBC_"))
      Question.push_back(Name + "=" + Value.value_or(""));
  llvm::append_range(Question, Run.Launcher);
  return Question;
}

Expected<Strings> Loader::librariesOf(const Loadable &Program,
                                      const Command &Run) {
  auto Prefix = Run.Environment.find("QEMU_LD_PREFIX");
  bool IsEmulated = Prefix != Run.Environment.end() && !Run.Launcher.empty();
  auto OnHost = [&](StringRef Path) {
    std::string Inside =
        IsEmulated ? Prefix->second.value_or("") + Path.str() : "";
    return Path.starts_with("/") && isRegularFile(Inside) ? Inside : Path.str();
  };
  if (IsEmulated && !Program.IsLibrary)
    EmulatedLoader = OnHost(Program.Interpreter);
  std::string Own = IsEmulated ? EmulatedLoader : loaderOf(Program);
  Strings Question = questionOf(Own, Program, Run), Found;
  if (auto Earlier = Known.find(Question); Earlier != Known.end())
    return Earlier->second;
  Command List = Run;
  List.Words = {Own, "--list", Program.Path};
  if (List.Words[0].empty())
    return Found;
  Expected<Outcome> Result = runProcess(List, {.TimeoutSeconds = 60});
  if (!Result)
    return Result.takeError();
  if (StringRef Output = StringRef(Result->Output).trim(); !Result->succeeded())
    return failure(Output.empty() ? "the loader " + Result->describe()
                                  : Output.str());
  for (StringRef Line : llvm::split(Result->Output, '\n')) {
    if (!Line.consume_front("\t"))
      continue;
    Line = Line.rsplit(" (0x").first;
    StringRef Path = Line.contains(" => ") ? Line.split(" => ").second : Line;
    if (Path == "not found")
      return failure(Line);
    if (Path.contains('/'))
      Found.push_back(realPath(joinPath(List.Directory, OnHost(Path))));
  }
  return Known[Question] = Found;
}

} // namespace tia
