#include "indexer/platform/Loader.h"
#include "indexer/scan/BinaryReader.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

/// Empty for a static program.
static std::string loaderOf(const BuiltBinary &Program) {
  if (Program.Content->Kind != BinaryKind::SharedLibrary)
    return Program.Interpreter;
  static const std::string Own =
      llvm::expectedToOptional(readLinkedFile("/proc/self/exe"))
          .value_or(LinkedFile())
          .Interpreter.str();
  return Own;
}

static Strings questionOf(const BuiltBinary &Program, const Command &Run) {
  Strings Question = {
      loaderOf(Program), llvm::sys::path::parent_path(Program.Path).str(),
      Run.Directory,
      Program.Needs ? llvm::utostr(Program.Needs) : Program.Path};
  for (const auto &[Name, Value] : Run.Environment)
    if (Name.starts_with("LD_") || Name.starts_with("GLIBC_"))
      Question.push_back(Name + "=" + Value.value_or(""));
  return Question;
}

static Loader::Answer runLoader(const BuiltBinary &Program, Command List) {
  List.Words = {loaderOf(Program), "--list", Program.Path};
  if (List.Words[0].empty())
    return {};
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
  Strings Question = questionOf(Program, Run);
  if (auto Earlier = Known.find(Question); Earlier != Known.end())
    return {Earlier->second};
  Answer Told = runLoader(Program, Run);
  if (Told.Problem.empty())
    Known[Question] = Told.Libraries;
  return Told;
}

void Loader::prepare(ArrayRef<Start> Starts) {
  std::map<Strings, Start> First;
  for (Start Each : Starts)
    if (Strings Question = questionOf(*Each.Program, *Each.Run);
        !Known.contains(Question))
      First.try_emplace(std::move(Question), Each);
  std::vector<std::pair<Strings, Start>> Askers(First.begin(), First.end());
  std::vector<Answer> Told(Askers.size());
  inParallel(Askers.size(), [&](size_t I) {
    Told[I] = runLoader(*Askers[I].second.Program, *Askers[I].second.Run);
  });
  for (auto [Asker, Own] : llvm::zip(Askers, Told))
    if (Own.Problem.empty())
      Known[Asker.first] = std::move(Own.Libraries);
}

} // namespace tia
