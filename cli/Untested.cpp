#include "selector/untested/Untested.h"
#include "cli/Commands.h"
#include "selector/report/Summary.h"
#include "selector/report/UntestedReport.h"
#include "llvm/ADT/StringSwitch.h"

namespace tia::cli {

Expected<Exit> untested(const Arguments &Args) {
  Expected<dead::PathFilter> Filter = pathFilterOf(Args);
  if (!Filter)
    return Filter.takeError();
  Expected<Session &> Active = openSession(Args);
  if (!Active)
    return Active.takeError();
  // A gate that cannot judge must not look like one that is passed.
  if (const Program *Unknown = unreadableTests(Active->Current))
    return failure("cannot tell what the tests reach: " + Unknown->Problem);
  const Baseline *Base = Args.All ? nullptr : &Active->Base;
  if (Base && Base->IsAbsent)
    return failure("there is no earlier run to tell which functions changed. "
                   "Pass --base REV, or --all for the whole project.");
  if (Base && !Base->Problem.empty())
    return failure("cannot tell which functions changed: " + Base->Problem);

  const Workspace &Paths = Active->Opened.Paths;
  if (mayHaveResults(*Active))
    lookUpIn(*Active, listTestsOf(Active->Current));
  UntestedCode Found = findUntested(
      *Active, Base, [&](StringRef Path) { return Filter->allows(Path); });
  llvm::append_range(Found.Notes, warningsOf(*Active));
  if (std::string Stale = optionsOf(*Active).StaleHelpers(); !Stale.empty())
    Found.Notes.push_back({NoteKind::Quoted, Stale});
  UntestedReport Report{Found.Functions, Paths, Args.All,
                        describe(Found.Notes, Paths)};
  printNotes(Report.Notes);
  auto *Write = llvm::StringSwitch<decltype(&untestedAsHuman)>(Args.FormatName)
                    .Case("json", untestedAsJson)
                    .Case("markdown", untestedAsMarkdown)
                    .Case("sarif", untestedAsSarif)
                    .Case("gitlab", untestedAsGitLab)
                    .Default(untestedAsHuman);
  return finish(Args, Write(Report),
                Args.FailsOnUntested && !Found.Functions.empty()
                    ? Exit::Failure
                    : Exit::Success);
}

} // namespace tia::cli
