#include "selector/snapshot/Survey.h"
#include "indexer/scan/Staleness.h"
#include "selector/frameworks/Framework.h"
#include "selector/snapshot/FileClasses.h"
#include "selector/snapshot/GraphInputs.h"
#include "selector/snapshot/Programs.h"
#include "selector/snapshot/TestLists.h"
#include "support/Files.h"

namespace tia {

static Hash stampOf(ArrayRef<const BuiltBinary *> Binaries) {
  Hash Stamp = 0;
  for (const BuiltBinary *Built : Binaries)
    Stamp = combine(Stamp, statusOf(Built->Path).value_or(FileStatus()).Stamp);
  return Stamp;
}

bool wasRebuilt(const Survey &Current) {
  return stampOf(Current.UnderTest) != Current.Stamp;
}

static Error checkRoot(const Snapshot &Current, const Workspace &Paths) {
  std::vector<const Record *> Units = unitsOf(Current);
  if (!Units.empty() && llvm::all_of(Units, [](const Record *Unit) {
        return Unit->mainFile().starts_with("/");
      }))
    return failure("none of the sources, such as " + Units.front()->mainFile() +
                   ", is below " + Paths.Root +
                   ". Name the source folder with --root.");
  return Error::success();
}

static Error addTests(const Project &Opened, Snapshot &Current) {
  for (const Program &P : Current.Programs)
    if (const Framework *Known =
            P.IsUnderTest ? frameworkNamed(P.Framework) : nullptr)
      for (const std::string &Word : Opened.Options.Arguments)
        if (Known->isReservedOption(Word))
          return failure("tia passes " + StringRef(Word).split('=').first +
                         " to " + Known->name() +
                         " itself. Drop it, or run the program directly.");
  if (Error Failed = listTests(Current.Programs, Opened.Paths,
                               Opened.Options.Arguments, Opened.Options.Jobs))
    return Failed;
  if (llvm::all_of(Current.Programs,
                   [](const Program &P) { return P.Tests.empty(); }))
    return failure("found no tests in " +
                   Opened.Paths.display(
                       Opened.Paths.portable(Opened.Paths.BuildDirectory)) +
                   ". Build them first, or name the test programs.");
  return Error::success();
}

static Error addTestsIfUpToDate(Project &Opened, Survey &Current) {
  // A stale build may be why a program cannot list its tests.
  std::vector<Program *> Sound;
  for (Program &P : Current.Programs)
    if (P.IsUnderTest && P.Problem.empty())
      Sound.push_back(&P);
  std::string Unlisted;
  std::optional<Staleness> Stale = findStaleness(
      Current.UnderTest, *Opened.Rules, Opened.Paths, Opened.Memos,
      [&] { Unlisted = toString(addTests(Opened, Current)); });
  if (Stale && Stale->IsCertain)
    return failure("the build is stale: " + Stale->Reason +
                   (Opened.Rules->Tool == "Automake"
                        ? ". Build again with `make check TESTS=`."
                        : ". Build again."));
  if (Stale)
    for (Program *P : Sound)
      P->Problem = "the build may be stale: " + Stale->Reason + ". " +
                   Stale->Remedy.str();
  return Unlisted.empty() ? Error::success() : failure(Unlisted);
}

static Strings wantedFiles(const Project &Opened, const Survey &Current) {
  // A declared file counts even if git ignores it.
  Strings Wanted = {Opened.Paths.absolute(SettingsFile)};
  std::vector<Glob> Globs = declaredFiles(Current, Opened.Config);
  llvm::append_range(Globs, Opened.Config.Global);
  for (const Glob &Files : Globs)
    if (std::string Path = Opened.Paths.absolute(Files.fixedPart());
        !Files.fixedPart().empty() &&
        !StringRef(Opened.Paths.portable(Path)).starts_with(BuildPrefix))
      Wanted.push_back(std::move(Path));
  return Wanted;
}

Expected<Survey> surveyTests(Project &Opened) {
  Expected<Survey> Current = findPrograms(Opened);
  if (!Current)
    return Current;
  Current->Stamp = stampOf(Current->UnderTest);
  if (Error Failed = addTests(Opened, *Current))
    return Failed;
  return Current;
}

Expected<Survey> surveyBuild(Project &Opened) {
  BuildRules &Rules = *Opened.Rules;
  bool NeedsRecords = needsRecords(Opened.Options.Way);
  if (NeedsRecords || Rules.Tool.empty())
    if (Error Failed = Opened.Reader.Parsed.refresh())
      return Failed;
  Expected<Survey> Current = findPrograms(Opened);
  if (!Current)
    return Current;
  Current->Stamp = stampOf(Current->UnderTest);
  if (!NeedsRecords)
    addGraphInputs(*Current, Rules, Opened.Paths, Opened.Memos);
  if (Error Failed = checkRoot(*Current, Opened.Paths))
    return Failed;
  if (Error Failed = addTestsIfUpToDate(Opened, *Current))
    return Failed;
  for (const std::string &Script : Rules.Scripts)
    if (std::string Path = Opened.Paths.portable(Script);
        !Path.starts_with('/'))
      Current->BuildScripts.push_back(std::move(Path));
  Current->Wanted = wantedFiles(Opened, *Current);
  Current->Named = namesIn(*Current);
  // Only now, so that it sees the files that the programs write as they start.
  Current->Files =
      scanTestInputs(Current->Contents, Current->Wanted, Current->Named, Rules,
                     Opened.Paths, Opened.Memos);
  Opened.Memos.flush();
  Opened.Memos.prune(Rules.Outputs);
  return Current;
}

std::string whyHelpersAreStale(Project &Opened, const Survey &Current) {
  BuildRules &Rules = *Opened.Rules;
  // What a removed target left behind would be stale for ever.
  std::vector<const BuiltBinary *> Helpers = Current.Helpers;
  llvm::erase_if(Helpers, [&](const BuiltBinary *Built) {
    return !Rules.Tool.empty() && !Rules.Outputs.contains(Built->Path);
  });
  auto Stale = findStaleness(Helpers, Rules, Opened.Paths, Opened.Memos);
  return Stale ? Stale->Reason : "";
}

} // namespace tia
