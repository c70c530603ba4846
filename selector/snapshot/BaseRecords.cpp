#include "indexer/scan/Adapt.h"
#include "selector/snapshot/BaseState.h"

namespace tia {

static bool namesStandIn(StringRef Compiler) {
  return Compiler.contains(" for ");
}

void BaseState::extract() {
  extract(Time::Base, [](const Extracted &) { return true; });
  // The build's record serves for today, unless it was made in another way.
  extract(Time::Today, [&](const Extracted &Unit) {
    return Unit.Built && Unit.Base &&
           (Unit.Base->Compiler != Unit.Built->Compiler ||
            Unit.Base->HashVersion != Unit.Built->HashVersion ||
            Unit.Base->Options != Unit.Built->Options ||
            Unit.BaseStep.Words != Unit.TodayStep.Words ||
            (!Unit.StoodIn &&
             llvm::any_of(Unit.TodayStep.Words, [](StringRef Word) {
               return Word.contains("-include");
             })));
  });

  for (Extracted &Unit : llvm::make_second_range(Units))
    // The helper may be of another patch release than the compiler.
    for (auto *Own : {&Unit.Base, &Unit.Today})
      if (*Own && (*Own)->Compiler != Unit.Compiler) {
        auto Copy = std::make_shared<Record>(**Own);
        Copy->Compiler = Unit.Compiler;
        *Own = Copy;
      }
}

void BaseState::extract(Time When,
                        llvm::function_ref<bool(const Extracted &)> IsWanted) {
  bool IsBase = When == Time::Base;
  std::vector<ExtractionJob> Jobs;
  std::vector<Extracted *> Owners;
  for (Extracted &Unit : llvm::make_second_range(Units)) {
    if (!IsWanted(Unit))
      continue;
    const CompileStep &Step = IsBase ? Unit.BaseStep : Unit.TodayStep;
    StringRef Major =
        StringRef(Unit.Compiler).split(' ').second.split('.').first;
    Jobs.push_back(namesStandIn(Unit.Compiler)
                       ? Reader.Parsed.Compilers.jobFor(Step, Extraction)
                       : ExtractionJob{Step, Major.str()});
    Owners.push_back(&Unit);
  }
  extractRecords(Jobs, IsBase ? Overlay : FileOverlay(), Extraction);
  for (auto [Job, Unit] : llvm::zip(Jobs, Owners)) {
    auto Found = Reader.unitsIn(Job.Frame);
    if (!Found || Found->size() != 1) {
      Unit->Problem = show(Job.Step.Source) + " cannot be read as it " +
                      (IsBase ? "was at the base" : "is") + ": " + Job.Problem +
                      toString(Found.takeError()) + ". Use --snapshot.";
      continue;
    }
    std::shared_ptr<const Record> Parsed = Found->front();
    // The assembler's `.incbin` does not look through the overlay.
    for (const SourceFile &File : Parsed->Files)
      if (auto Old = Overlay.find(Paths.absolute(File.Path));
          IsBase && Old != Overlay.end() &&
          (!Old->second || hashOf(readText(*Old->second)) != File.Content))
        Unit->Problem = show(Old->first) +
                        " changed, and assembly includes it. Use --snapshot.";
    if (namesStandIn(Unit->Compiler)) {
      auto Copy = std::make_shared<Record>(*Parsed);
      adapt(*Copy, When, *Unit);
      Parsed = Copy;
    }
    (IsBase ? Unit->Base : Unit->Today) = Parsed;
  }
}

/// The real compiler never saw the base. Where a branch only sets macros,
/// today's object file says well enough what the old one held.
void BaseState::adapt(Record &Parsed, Time When, Extracted &Unit) {
  bool IsBase = When == Time::Base;
  const CompileStep &Step = IsBase ? Unit.BaseStep : Unit.TodayStep;
  addRealCommand(Parsed, Step, Reader.Parsed, Paths);
  Strings Files;
  for (const SourceFile &File : Parsed.Files)
    Files.push_back(Paths.absolute(File.Path));
  Branching Found =
      Reader.Parsed.branchesIn(Files, Step, IsBase ? Overlay : FileOverlay());
  for (const std::string &File : Found.FilesWithCode)
    if (IsBase && (Overlay.contains(File) || !Unit.StoodIn))
      Unit.Problem = show(File) +
                     " depends on the compiler's identity, so its code at the "
                     "base is unknown. Use --snapshot.";
  if (Unit.StoodIn &&
      !(Found.File.empty() && Unit.StoodIn->Read.Branches.File.empty()))
    addUnseenCode(Parsed, *Unit.StoodIn, IsBase, Reader.Parsed, Paths);
}

} // namespace tia
