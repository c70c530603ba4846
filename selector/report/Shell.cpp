#include "selector/report/Shell.h"
#include "indexer/systems/Meson.h"
#include "selector/frameworks/Framework.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"
#include <thread>

namespace tia {

/// Whether it cannot stand in quotes on one line of UTF-8.
static bool needsPrintf(StringRef Text) {
  return !llvm::json::isUTF8(Text) || llvm::any_of(Text, [](unsigned char C) {
    return C < ' ' || C == 0x7f;
  });
}

/// One word that holds Text without its last line breaks. POSIX has no $'..',
/// and Azure takes $(..) for a variable of its own.
static std::string throughPrintf(StringRef Text) {
  std::string Format;
  for (unsigned char Byte : Text)
    if (llvm::isAlnum(static_cast<char>(Byte)) ||
        (!Format.empty() && StringRef(" _-./=,+").contains(Byte)))
      Format += static_cast<char>(Byte);
    else
      Format +=
          llvm::formatv("\\{0}{1}{2}", Byte >> 6, (Byte >> 3) & 7, Byte & 7);
  return "\"`printf '" + Format + "'`\"";
}

static std::string quotedWord(StringRef Text) {
  if (!Text.empty() && !Text.contains("::") && llvm::all_of(Text, [](char C) {
        return llvm::isAlnum(C) || StringRef("_-./=:,+").contains(C);
      }))
    return Text.str();
  std::string Quoted = "'";
  for (size_t I = 0; I < Text.size(); ++I) {
    Quoted += Text[I] == '\'' ? "'\\''" : std::string{Text[I]};
    // GitLab expands `$A` and `%A%`, Azure `$(A)`, and logs act on `##[`.
    if (StringRef("$%#").contains(Text[I]) && I + 1 < Text.size())
      Quoted += "''";
  }
  return Quoted + "'";
}

std::string shellWord(StringRef Text) {
  return needsPrintf(Text) ? throughPrintf(Text) : quotedWord(Text);
}

std::string shellLine(const Strings &Words) {
  std::string Line = llvm::join(llvm::map_range(Words, quotedWord), " ");
  // The closing quote keeps a line break at the end of a word.
  return needsPrintf(Line) ? "eval " + throughPrintf(Line) : Line;
}

static std::string lineFor(Command Run, const Entry &Via,
                           const Workspace &Paths) {
  Run.Words = Via.Run.with(Run.Words).line();
  Strings Unset, Set;
  for (const auto &[Name, Value] : Run.Environment)
    if (Value)
      Set.push_back(Name + "=" + *Value);
    else if (std::getenv(Name.c_str()) ||
             llvm::is_contained(Via.property("ENVIRONMENT_MODIFICATION"),
                                Name + "=unset:"))
      Unset.insert(Unset.end(), {"-u", Name});
  // `env` would take such a program for one more variable.
  if (!(Set.empty() && Unset.empty()) &&
      Run.Words[0].find('=') != std::string::npos)
    Run.Words.insert(Run.Words.begin(), {"sh", "-c", R"(exec "$0" "$@")"});
  Run.Words.insert(Run.Words.begin(), Set.begin(), Set.end());
  Run.Words.insert(Run.Words.begin(), Unset.begin(), Unset.end());
  if (!Set.empty() || !Unset.empty())
    Run.Words.insert(Run.Words.begin(), "env");
  if (Run.Directory.empty())
    return shellLine(Run.Words);
  std::string Folder = Paths.display(Paths.portable(Run.Directory));
  return "(cd " + shellWord(Folder.starts_with('/') ? Folder : "./" + Folder) +
         " && " + shellLine(Run.Words) + ")";
}

Strings ctestWords(const Project &Opened) {
  const Workspace &Paths = Opened.Paths;
  Strings Words = {"ctest", "--test-dir",
                   Paths.display(Paths.portable(Paths.BuildDirectory)),
                   "--output-on-failure", "--no-tests=error"};
  const EntryFilter &Filter = Opened.Options.Filter;
  llvm::append_range(
      Words,
      EntryFilter{.Config = Filter.Config, .Preset = Filter.Preset}.options());
  return Words;
}

static std::string ctestLine(const Project &Opened, const Strings &Patterns,
                             const Strings &More = {}) {
  Strings Words = ctestWords(Opened);
  llvm::append_range(Words, More);
  Words.insert(Words.end(), {"-R", "^(" + llvm::join(Patterns, "|") + ")$"});
  return shellLine(Words);
}

static std::string mesonLine(const Workspace &Paths, const Entry &Via) {
  return shellLine({"meson", "test", "-C",
                    Paths.display(Paths.portable(Paths.BuildDirectory)),
                    "--no-rebuild", "--print-errorlogs", "--", Via.Id});
}

static std::string automakeLine(const Workspace &Paths, const Entry &Via) {
  return shellLine(
      {"make", "-C", Paths.display(Paths.portable(Via.Run.Directory)),
       "check-TESTS",
       (Via.Id.ends_with(".log") ? "TEST_LOGS=" : "TESTS=") + Via.Id});
}

/// Whether the exit status alone does not tell if it passes.
static bool needsRunner(const Job &J) {
  const Entry &E = *J.Via;
  // Under Meson any test may skip by its status, but no framework does.
  if (E.Runner == RunnerKind::Meson)
    return !J.Cases || !E.TakesLauncher || E.has(SetupProgram);
  if (E.Runner == RunnerKind::Automake)
    return !J.isNarrowed();
  // gtest_discover_tests gives each entry a pattern for skips.
  if (E.JudgedBy == Criterion::ExcusingOutput && J.Cases &&
      J.AllTests.size() == 1 && !E.has("FAIL_REGULAR_EXPRESSION"))
    return E.HasSkipStatus;
  return E.JudgedBy != Criterion::ExitStatus || E.HasSkipStatus || E.IsMissing;
}

std::vector<Job> printedJobs(const Selection &Chosen) {
  JobPlanner Planner(Chosen);
  std::vector<Job> Jobs = Planner.planSelected();
  for (Job &J : Jobs)
    if (needsRunner(J))
      J.Tests = J.AllTests;
  Planner.widenInexact(Jobs, std::thread::hardware_concurrency());
  return Jobs;
}

Strings directCommands(const Printable &Subject, ArrayRef<Job> Jobs,
                       Filters Mode) {
  Strings Lines;
  for (const Job &J : Jobs) {
    const Entry &E = *J.Via;
    const Workspace &Paths = Subject.Opened.Paths;
    bool IsNarrowed = J.isNarrowed() && Mode == Filters::ByCase;
    if (needsRunner(J) && E.Runner == RunnerKind::Automake) {
      Lines.push_back(automakeLine(Paths, E));
    } else if (needsRunner(J)) {
      Lines.push_back(E.Runner == RunnerKind::Meson
                          ? mesonLine(Paths, E)
                          : ctestLine(Subject.Opened,
                                      {llvm::Regex::escape(E.Name)},
                                      {"-FA", ".*"}));
    } else if (!IsNarrowed) {
      Lines.push_back(lineFor(E.Run, E, Paths));
    } else {
      for (const Command &Run : J.commandsToPrint(Subject.Chosen))
        Lines.push_back(lineFor(Run, E, Paths));
    }
  }
  return Lines;
}

Strings ctestCommands(const Printable &Subject, ArrayRef<Job> Jobs) {
  // Given a much longer expression, CTest runs nothing.
  constexpr size_t Longest = 20000;
  Strings Lines, Patterns;
  size_t Size = 0;
  auto Flush = [&] {
    if (std::exchange(Size, 0))
      Lines.push_back(ctestLine(Subject.Opened, std::exchange(Patterns, {})));
  };
  for (const Job &J : Jobs) {
    if (J.Via->Runner != RunnerKind::CTest) {
      llvm::append_range(Lines, directCommands(Subject, J, Filters::ByCase));
      continue;
    }
    Size += Patterns.emplace_back(llvm::Regex::escape(J.Via->Name)).size() + 1;
    if (Size > Longest)
      Flush();
  }
  Flush();
  return Lines;
}

} // namespace tia
