#include "indexer/systems/Entries.h"
#include "indexer/systems/Automake.h"
#include "indexer/systems/CTest.h"
#include "indexer/systems/ExecCommand.h"
#include "indexer/systems/Meson.h"
#include "support/Files.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

namespace tia {

bool Wrapping::mentions(StringRef Text) const {
  return llvm::any_of(Words,
                      [&](StringRef Word) { return Word.contains(Text); });
}

std::string Entry::program() const {
  return Wrapped.Program.empty() ? realPath(Run.Words[0]) : Wrapped.Program;
}

ArrayRef<std::string> Entry::property(StringRef Key) const {
  auto Found = Properties.find(std::string_view(Key));
  if (Found == Properties.end())
    return {};
  return Found->second;
}

Strings EntryFilter::options() const {
  Strings Words;
  auto Add = [&](const char *Option, ArrayRef<std::string> Values) {
    for (const std::string &Value : Values)
      if (!Value.empty())
        Words.insert(Words.end(), {Option, Value});
  };
  Add("--preset", Preset);
  Add("-C", Config);
  Add("-L", Labels);
  Add("-LE", ExcludedLabels);
  Add("-R", Names);
  Add("-E", ExcludedNames);
  return Words;
}

RunnerKind runnerOf(const Workspace &Paths) {
  if (isRegularFile(Paths.BuildDirectory + "/CTestTestfile.cmake"))
    return RunnerKind::CTest;
  if (isRegularFile(Paths.BuildDirectory + "/meson-info/intro-tests.json"))
    return RunnerKind::Meson;
  return isAutomakeFolder(Paths.BuildDirectory) ? RunnerKind::Automake
                                                : RunnerKind::None;
}

std::string findProgram(const std::string &Name, StringRef Directory) {
  if (Name.find('/') != std::string::npos)
    return joinPath(Directory, Name);
  llvm::ErrorOr<std::string> Found =
      Name.empty() ? Name : llvm::sys::findProgramByName(Name);
  return Found ? joinPath(Directory, *Found) : Name;
}

/// An entry is the same test with `tia exec` in front as without.
static void dropExec(Entry &Test, EntryCommands Commands) {
  Strings &Words = Test.Run.Words;
  ptrdiff_t Length = parseExecCommand(Words).Length;
  // Meson's entries are known by their words, so those must stay as they are.
  if (Length == 0 || Test.IsMissing ||
      (Test.Runner == RunnerKind::Meson && !Words[Length].starts_with('/')))
    return;
  Words.erase(Words.begin(), Words.begin() + Length);
  if (Commands == EntryCommands::Resolved)
    Words[0] = findProgram(Words[0], Test.Run.Directory);
}

Expected<std::vector<Entry>> readEntries(const Workspace &Paths,
                                         const EntryFilter &Filter,
                                         EntryCommands Commands) {
  Expected<std::vector<Entry>> Entries = std::vector<Entry>();
  llvm::cantFail(Entries.takeError());
  switch (runnerOf(Paths)) {
  case RunnerKind::CTest:
    Entries = readCTestEntries(Paths, Filter, Commands);
    break;
  case RunnerKind::Meson:
    Entries = readMesonEntries(Paths, Filter);
    break;
  case RunnerKind::Automake:
    Entries = readAutomakeEntries(Paths, Filter);
    break;
  case RunnerKind::None:
    break;
  }
  if (Entries)
    for (auto [Position, Test] : llvm::enumerate(*Entries)) {
      Test.Position = Position;
      dropExec(Test, Commands);
    }
  return Entries;
}

Error filterByName(std::vector<Entry> &Entries, const EntryFilter &Filter) {
  for (const std::string *Text : {&Filter.Names, &Filter.ExcludedNames}) {
    if (Text->empty())
      continue;
    llvm::Regex Pattern(*Text);
    if (std::string Problem; !Pattern.isValid(Problem))
      return failure("`" + *Text + "` is no regular expression: " + Problem +
                     ".");
    llvm::erase_if(Entries, [&](const Entry &Test) {
      return Pattern.match(Test.Name.empty() ? Test.Run.Words[0] : Test.Name) !=
             (Text == &Filter.Names);
    });
  }
  return Error::success();
}

} // namespace tia
