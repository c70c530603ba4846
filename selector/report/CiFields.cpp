#include "selector/report/CiFields.h"
#include "selector/report/Shell.h"
#include "selector/report/Text.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

/// With whether it runs no more than the selection.
static std::pair<std::string, bool> commandWithin(const Printable &Subject,
                                                  size_t MostBytes) {
  std::vector<Job> Jobs = printedJobs(Subject.Chosen);
  if (Jobs.empty())
    return {"true", true};
  bool AreComplete = llvm::none_of(Jobs, std::mem_fn(&Job::isNarrowed));
  std::string Line;
  auto Fits = [&](const Strings &Lines) {
    return (Line = llvm::join(Lines, " && ")).size() <= MostBytes;
  };
  if (Fits(directCommands(Subject, Jobs, Filters::ByCase)))
    return {Line, true};
  if (Fits(ctestCommands(Subject, Jobs)) ||
      Fits(directCommands(Subject, Jobs, Filters::None)))
    return {Line, AreComplete};

  const Project &Opened = Subject.Opened;
  Strings Words = ctestWords(Opened);
  if (!llvm::all_of(Jobs, [](const Job &J) {
        return J.Via->Runner == RunnerKind::CTest;
      })) {
    Words = {"tia",
             "run",
             "--all",
             "--no-save",
             "-p",
             Opened.Paths.display(
                 Opened.Paths.portable(Opened.Paths.BuildDirectory))};
    llvm::append_range(Words, Opened.Options.Programs);
  }
  EntryFilter Filter = Opened.Options.Filter;
  if (Words.front() == "ctest")
    Filter.Config = Filter.Preset = "";
  llvm::append_range(Words, Filter.options());
  if (!Fits({shellLine(Words)}))
    Line = "echo 'tia: the command is too long. Use tia run --plan.' && false";
  return {Line, false};
}

std::vector<std::pair<std::string, std::string>>
ciFields(const Printable &Subject, size_t MostBytes, size_t MostForPrograms) {
  const Selection &Chosen = Subject.Chosen;
  Strings Programs;
  const Program *Last = nullptr;
  for (const Decision &Test : Chosen.Tests)
    if (Test.IsSelected && std::exchange(Last, Test.Owner) != Test.Owner)
      Programs.push_back(
          shellWord(Subject.Opened.Paths.display(Test.Owner->Path)));
  // A part of the list would pass for all of it.
  std::string List = llvm::join(Programs, " ");
  bool IsOmitted = List.size() > MostForPrograms;

  // The reason is prose, in which nothing may be expanded.
  constexpr size_t LongestReason = 500;
  std::string Reason;
  for (char C : printable(summaryOf(Chosen, Subject.Opened.Paths)))
    Reason += C == '$' ? "\\x24" : C == '%' ? "\\x25" : std::string{C};
  Reason = jsonText(Reason).getAsString()->take_front(LongestReason);
  while (!llvm::json::isUTF8(Reason))
    Reason.pop_back();

  auto [Line, IsExact] = commandWithin(Subject, MostBytes);
  std::vector<std::pair<std::string, std::string>> Fields = {
      {"run_all", llvm::toStringRef(Chosen.RunAll).str()},
      {"has_tests", llvm::toStringRef(!Programs.empty()).str()},
      {"selected", llvm::utostr(Chosen.countSelected())},
      {"total", llvm::utostr(Chosen.Tests.size())},
      {"reason", Reason},
      {"programs", IsOmitted ? "" : List},
      {"command", Line},
      {"command_is_exact", llvm::toStringRef(IsExact).str()}};
  if (IsOmitted)
    Fields.emplace_back("programs_omitted", "true");
  return Fields;
}

} // namespace tia
