#include "cli/DeadCode.h"
#include "selector/deadcode/Known.h"
#include "selector/report/DeadCodeFormats.h"
#include "selector/report/WhyLive.h"
#include "support/Files.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/BuryPointer.h"

namespace tia::cli {

static Expected<Exit> reportFindings(const Arguments &Args,
                                     const DeadCodeArguments &Own,
                                     const dead::Analysis &Done,
                                     const dead::KnownSet &Known) {
  using namespace dead;
  // A gate that can never close must not look like one that is passed.
  if (!Done.Starts.HasProduct && (Own.FailOnNew || Own.WriteKnown))
    return failure(NoRootNote);
  Report Found = collectFindings(Done, Known);
  KnownSet Today = updatedKnown(Known, Found, Done.Filter);
  auto CountMissing = [](const KnownSet &Lines, const KnownSet &From) {
    return llvm::count_if(
        Lines, [&](const std::string &Line) { return !From.contains(Line); });
  };
  size_t New = CountMissing(Today, Known), Gone = CountMissing(Known, Today);
  if (Own.WriteKnown) {
    if (Error Failed = saveKnown(Own.KnownFile, Today))
      return Failed;
    Found = collectFindings(Done, Today);
    Found.Notes.push_back("Wrote " + counted(Today.size(), "finding") + " to " +
                          Own.KnownFile + ".");
  } else if (Gone > 0) {
    Found.Notes.push_back(
        Own.KnownFile + " holds " + counted(Gone, "finding") +
        " that this run lacks. Update it with --write-known.");
  }
  printNotes(Found.Notes);
  bool Fails = Own.FailOnNew && New > 0;
  if (Fails)
    printNotes({counted(New, "new finding") +
                ". Delete the code, mark it TIA_KEEP, or accept it with "
                "--known FILE --write-known."});
  Exit Status = Fails ? Exit::Failure : Exit::Success;
  const Workspace &Paths = Done.Builds.Paths;
  if (Args.FormatName == "patch") {
    Patch Plan = planPatch(Done, Found);
    // One by one, since no other format has those that printNotes leaves out.
    for (const std::string &Note :
         Done.Starts.HasProduct ? notesOn(Plan, Paths) : Strings())
      printNotes({Note});
    return finish(Args, asPatch(Plan, Paths), Status);
  }
  auto *Write = llvm::StringSwitch<decltype(&asHuman)>(Args.FormatName)
                    .Case("json", asJson)
                    .Case("sarif", asSarif)
                    .Case("gitlab", asGitLab)
                    .Case("markdown", asMarkdown)
                    .Case("html", asHtml)
                    .Default(asHuman);
  return finish(Args, Write(Found, Paths), Status);
}

Expected<Exit> deadCode(const Arguments &Args, const DeadCodeArguments &Own) {
  dead::PathFilter Filter;
  dead::KnownSet Known;
  if (!Own.WhyLive.empty() && Args.FormatName != "human" &&
      Args.FormatName != "json")
    return failure("--why-live has the formats human and json only.");
  if (Args.FormatName == "patch" && !Args.Project.Programs.empty())
    return failure("a patch must be judged from the whole build, since other "
                   "programs may use what these do not. Name no program, and "
                   "limit the patch with --only.");
  if (Error Failed = pathFilterOf(Args).moveInto(Filter))
    return Failed;
  if (!Own.KnownFile.empty() && (!Own.WriteKnown || statusOf(Own.KnownFile)))
    if (Error Failed = dead::loadKnown(Own.KnownFile).moveInto(Known))
      return Failed;

  const ProjectOptions &Where = Args.Project;
  Expected<std::unique_ptr<dead::Analysis>> Result =
      dead::analyse({Own.BuildDirectories, Where.Root, Where.Programs,
                     Where.Filter, withProgress(Where).Extraction},
                    std::move(Filter));
  if (!Result)
    return Result.takeError();
  const dead::Analysis &Done = **Result;
  llvm::BuryPointer(std::move(*Result));
  if (Own.WhyLive.empty())
    return reportFindings(Args, Own, Done, Known);

  Expected<std::string> Chains =
      dead::explainLive(Done, Own.WhyLive, Args.Form);
  if (!Chains)
    return Chains.takeError();
  if (!Done.Starts.HasProduct)
    printNotes({dead::NoRootNote.str()});
  return finish(Args, *Chains, Exit::Success);
}

} // namespace tia::cli
