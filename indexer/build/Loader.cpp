#include "indexer/build/Loader.h"
#include "indexer/build/BinaryReader.h"
#include "indexer/build/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

static Loader::Answer runLoader(const Command &List) {
  Expected<Outcome> Result = runProcess(List, {.TimeoutSeconds = 60});
  if (!Result)
    return {.Problem = toString(Result.takeError())};
  if (StringRef Output = StringRef(Result->Output).trim(); !Result->succeeded())
    return {.Problem = Output.empty() ? "the loader " + Result->describe()
                                      : Output.str()};
  Loader::Answer Found;
  for (StringRef Line : llvm::split(Result->Output, '\n')) {
    if (!Line.consume_front("\t"))
      continue;
    Line = Line.rsplit(" (0x").first;
    StringRef Path = Line.contains(" => ") ? Line.split(" => ").second : Line;
    if (Path == "not found")
      return {.Problem = Line.str()};
    if (Path.contains('/'))
      Found.Libraries.push_back(realPath(joinPath(List.Directory, Path)));
  }
  return Found;
}

Loader::Answer Loader::ask(const BuiltBinary &Program, const Command &Run) {
  std::string Interpreter = Program.Interpreter;
  if (Program.Content->Kind == BinaryKind::SharedLibrary) {
    static const std::string Own =
        llvm::expectedToOptional(readLinkedFile("/proc/self/exe"))
            .value_or(LinkedFile())
            .Interpreter.str();
    Interpreter = Own;
  }
  if (Interpreter.empty())
    return {};

  Strings Question = {
      Interpreter, llvm::sys::path::parent_path(Program.Path).str(),
      Run.Directory,
      Program.Needs ? llvm::utostr(Program.Needs) : Program.Path};
  for (const auto &[Name, Value] : Run.Environment)
    if (Name.starts_with("LD_") || Name.starts_with("GLIBC_"))
      Question.push_back(Name + "=" + Value.value_or(""));
  Command List = Run;
  List.Words = {Interpreter, "--list", Program.Path};
  bool IsOwn = false;
  const Answer &Known = Answers.get(Question, [&] {
    IsOwn = true;
    return runLoader(List);
  });
  // A refusal names the program that asked.
  return IsOwn || Known.Problem.empty() ? Known : runLoader(List);
}

} // namespace tia
