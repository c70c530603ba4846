#include "selector/report/Shell.h"
#include "selector/frameworks/Framework.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"

namespace tia {

std::string shellWord(StringRef Text) {
  if (!Text.empty() && !Text.contains("::") && llvm::all_of(Text, [](char C) {
        return llvm::isAlnum(C) || StringRef("_-./=:,+").contains(C);
      }))
    return Text.str();
  bool IsText = llvm::json::isUTF8(Text);
  std::string Quoted = "'";
  for (size_t I = 0; I < Text.size(); ++I) {
    auto Byte = static_cast<unsigned char>(Text[I]);
    if (Byte == '\'')
      Quoted += "'\\''";
    else if (Byte < ' ' || Byte == 0x7f || (Byte > 0x7f && !IsText))
      Quoted += llvm::formatv("'$'\\{0}{1}{2}''", Byte >> 6, (Byte >> 3) & 7,
                              Byte & 7);
    else
      Quoted += Text[I];
    // GitLab expands `$A` and `%A%`, Azure `$(A)`, and logs act on `##[`.
    if (StringRef("$%#").contains(Text[I]) && I + 1 < Text.size())
      Quoted += "''";
  }
  return Quoted + "'";
}

std::string shellLine(const Strings &Words) {
  return llvm::join(llvm::map_range(Words, shellWord), " ");
}

static std::string lineFor(Command Run, const Entry &Via,
                           const Workspace &Paths) {
  Strings Unset, Set;
  for (const auto &[Name, Value] : Run.Environment)
    if (Value)
      Set.push_back(Name + "=" + *Value);
    else if (std::getenv(Name.c_str()) ||
             llvm::is_contained(Via.property("ENVIRONMENT_MODIFICATION"),
                                Name + "=unset:"))
      Unset.insert(Unset.end(), {"-u", Name});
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

Strings ctestWords(const Project &Surveyed) {
  const Workspace &Paths = Surveyed.Paths;
  Strings Words = {"ctest", "--test-dir",
                   Paths.display(Paths.portable(Paths.BuildDirectory)),
                   "--output-on-failure", "--no-tests=error"};
  if (const std::string &Config = Surveyed.Options.Filter.Config;
      !Config.empty())
    Words.insert(Words.end(), {"-C", Config});
  return Words;
}

static std::string ctestLine(const Project &Surveyed, const Strings &Patterns,
                             const Strings &More = {}) {
  Strings Words = ctestWords(Surveyed);
  llvm::append_range(Words, More);
  Words.insert(Words.end(), {"-R", "^(" + llvm::join(Patterns, "|") + ")$"});
  return shellLine(Words);
}

static std::string mesonLine(const Workspace &Paths, const std::string &Test) {
  return shellLine({"meson", "test", "-C",
                    Paths.display(Paths.portable(Paths.BuildDirectory)),
                    "--no-rebuild", "--print-errorlogs", "--", Test});
}

Strings directCommands(const Printable &Subject, ArrayRef<Job> Jobs,
                       Filters Mode) {
  Strings Lines;
  for (const Job &J : Jobs) {
    const Entry &E = *J.Via;
    // No exit status tells whether these pass.
    if (!E.IsCTest && E.has("FAIL_REGULAR_EXPRESSION")) {
      Lines.push_back(mesonLine(Subject.Surveyed.Paths, E.Name));
      continue;
    }
    if (E.has("WILL_FAIL") || E.has("PASS_REGULAR_EXPRESSION") ||
        E.has("FAIL_REGULAR_EXPRESSION") || E.has("SKIP_RETURN_CODE")) {
      Lines.push_back(ctestLine(Subject.Surveyed, {llvm::Regex::escape(E.Name)},
                                {"-FA", ".*"}));
      continue;
    }
    const Workspace &Paths = Subject.Surveyed.Paths;
    if (J.IsComplete || Mode == Filters::None) {
      Lines.push_back(lineFor(E.Run, E, Paths));
      continue;
    }
    Strings Names;
    for (size_t Position : J.Tests)
      Names.push_back(Subject.Chosen.Tests[Position].Test->Name);
    const Framework &Known =
        *frameworkNamed(Subject.Chosen.Tests[J.Tests.front()].Owner->Framework);
    for (const Strings &Batch : inBatches(Names))
      Lines.push_back(lineFor(Known.commandFor(E.Run, Batch), E, Paths));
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
      Lines.push_back(ctestLine(Subject.Surveyed, std::exchange(Patterns, {})));
  };
  for (const Job &J : Jobs) {
    if (!J.Via->IsCTest) {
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
