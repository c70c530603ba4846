#include "selector/report/CiFields.h"
#include "selector/report/Shell.h"
#include "selector/report/Text.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

/// With whether it runs no more than the selection.
static std::pair<std::string, bool> commandWithin(const Printable &Subject,
                                                  size_t MostBytes) {
  std::vector<Job> Jobs = jobsInOrder(Subject.Chosen);
  if (Jobs.empty())
    return {"true", true};
  bool AreComplete = llvm::all_of(Jobs, std::mem_fn(&Job::IsComplete));
  std::string Line;
  auto Fits = [&](const Strings &Lines) {
    return (Line = llvm::join(Lines, " && ")).size() <= MostBytes;
  };
  if (Fits(directCommands(Subject, Jobs, Filters::ByCase)))
    return {Line, true};
  if (Fits(ctestCommands(Subject, Jobs)) ||
      Fits(directCommands(Subject, Jobs, Filters::None)))
    return {Line, AreComplete};

  const Project &Surveyed = Subject.Surveyed;
  Strings Words = ctestWords(Surveyed);
  if (!llvm::all_of(Jobs, [](const Job &J) { return J.Via->IsCTest; })) {
    Words = {"tia",
             "run",
             "--all",
             "--no-save",
             "-p",
             Surveyed.Paths.display(
                 Surveyed.Paths.portable(Surveyed.Paths.BuildDirectory))};
    llvm::append_range(Words, Surveyed.Options.Programs);
  }
  for (const std::string &Label : Surveyed.Options.Filter.Labels)
    Words.insert(Words.end(), {"-L", Label});
  for (const std::string &Label : Surveyed.Options.Filter.ExcludedLabels)
    Words.insert(Words.end(), {"-LE", Label});
  return {shellLine(Words), false};
}

std::vector<std::pair<std::string, std::string>>
ciFields(const Printable &Subject, size_t MostBytes) {
  const Selection &Chosen = Subject.Chosen;
  Strings Programs;
  const Program *Last = nullptr;
  for (const Decision &Test : Chosen.Tests)
    if (Test.IsSelected && std::exchange(Last, Test.Owner) != Test.Owner)
      Programs.push_back(Subject.Surveyed.Paths.display(Test.Owner->Path));

  // The reason is prose, in which nothing may be expanded.
  constexpr size_t LongestReason = 500;
  std::string Reason;
  for (char C :
       jsonText(printable(StringRef(Chosen.Reason).take_front(LongestReason)))
           .getAsString()
           ->str())
    Reason += C == '$' ? "\\x24" : C == '%' ? "\\x25" : std::string{C};

  auto [Line, IsExact] = commandWithin(Subject, MostBytes);
  return {{"run_all", llvm::toStringRef(Chosen.RunAll).str()},
          {"has_tests", llvm::toStringRef(!Programs.empty()).str()},
          {"selected", llvm::utostr(Chosen.countSelected())},
          {"total", llvm::utostr(Chosen.Tests.size())},
          {"reason", Reason},
          {"programs", shellLine(Programs)},
          {"command", Line},
          {"command_is_exact", llvm::toStringRef(IsExact).str()}};
}

} // namespace tia
