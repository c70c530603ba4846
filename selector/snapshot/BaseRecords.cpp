#include "selector/snapshot/BaseRecords.h"
#include "indexer/scan/Adapt.h"
#include "support/Files.h"

namespace tia {

namespace {

/// One side of one unit. Overlay is null for the current side.
struct ParseRequest {
  const UnitToParse &Unit;
  const FileOverlay *Overlay;
  ParsedUnit &Result;

  const CompileStep &step() const {
    return Overlay ? Unit.BaseStep : Unit.CurrentStep;
  }
  bool isForStandIn() const {
    return StringRef(Unit.Compiler).contains(" for ");
  }
};

/// The real compiler never saw the base. Where a branch only sets macros, the
/// current object file says well enough what the old one held.
void adaptToRealCompiler(Record &Parsed, const ParseRequest &Asked,
                         const CurrentBuild &Build) {
  StandIns &All = Build.Reader.Parsed;
  const StandIn *StoodIn = Asked.Unit.StoodIn;
  addRealCommand(Parsed, Asked.step(), All, Build.Paths);
  Strings Files;
  for (const SourceFile &File : Parsed.Files)
    Files.push_back(Build.Paths.absolute(File.Path));
  Branching Found = All.branchesIn(
      Files, Asked.step(), Asked.Overlay ? *Asked.Overlay : FileOverlay());
  for (const std::string &File : Found.FilesWithCode)
    if (Asked.Overlay && (Asked.Overlay->contains(File) || !StoodIn))
      Asked.Result.Problem =
          Build.show(File) +
          " depends on the compiler's identity, so its code at the "
          "base is unknown. Use --snapshot.";
  if (StoodIn && !(Found.File.empty() && StoodIn->Read.Branches.File.empty()))
    addUnseenCode(Parsed, *StoodIn, Asked.Overlay != nullptr, All, Build.Paths);
}

void takeParsed(const ExtractionJob &Job, const ParseRequest &Asked,
                const CurrentBuild &Build) {
  ParsedUnit &Result = Asked.Result;
  Expected<SharedRecords> Found = Build.Reader.Records.unitsIn({Job.Frame});
  if (!Found || Found->size() != 1) {
    Result.Problem = Build.show(Job.Step.Source) + " cannot be read as it " +
                     (Asked.Overlay ? "was at the base" : "is") + ": " +
                     Job.Problem + toString(Found.takeError()) +
                     ". Use --snapshot.";
    return;
  }
  std::shared_ptr<const Record> Parsed = Found->front();
  // The assembler's `.incbin` does not look through the overlay.
  if (Asked.Overlay)
    for (const SourceFile &File : Parsed->Files)
      if (auto Old = Asked.Overlay->find(Build.Paths.absolute(File.Path));
          Old != Asked.Overlay->end() &&
          (!Old->second || hashOf(readText(*Old->second)) != File.Content))
        Result.Problem = Build.show(Old->first) +
                         " changed, and assembly includes it. Use --snapshot.";
  if (Asked.isForStandIn()) {
    auto Copy = std::make_shared<Record>(*Parsed);
    adaptToRealCompiler(*Copy, Asked, Build);
    Parsed = Copy;
  }
  (Asked.Overlay ? Result.Base : Result.Current) = Parsed;
}

void parseSide(ArrayRef<ParseRequest> Requests, const FileOverlay &Overlay,
               const CurrentBuild &Build) {
  std::vector<ExtractionJob> Jobs;
  for (const ParseRequest &Asked : Requests) {
    StringRef Major =
        StringRef(Asked.Unit.Compiler).split(' ').second.split('.').first;
    Jobs.push_back(Asked.isForStandIn()
                       ? Build.Reader.Parsed.Compilers.jobFor(Asked.step(),
                                                              Build.Extraction)
                       : ExtractionJob{Asked.step(), Major.str()});
  }
  extractRecords(Jobs, Overlay, Build.Extraction);
  for (auto [Job, Asked] : llvm::zip(Jobs, Requests))
    takeParsed(Job, Asked, Build);
}

/// Whether the build's record may differ from Base for being made in another
/// way.
bool wasBuiltUnlike(const UnitToParse &Unit, const Record &Base) {
  return Base.Compiler != Unit.Built->Compiler ||
         Base.Options != Unit.Built->Options ||
         Unit.BaseStep.Words != Unit.CurrentStep.Words ||
         (!Unit.StoodIn &&
          llvm::any_of(Unit.CurrentStep.Words, [](StringRef Word) {
            return Word.contains("-include");
          }));
}

} // namespace

std::map<std::string, ParsedUnit>
parseUnits(const std::map<std::string, UnitToParse> &Units,
           const FileOverlay &Overlay, const CurrentBuild &Build) {
  std::map<std::string, ParsedUnit> Parsed;
  std::vector<ParseRequest> OfBase, OfCurrent;
  OfBase.reserve(Units.size());
  for (const auto &[Object, Unit] : Units)
    OfBase.push_back({Unit, &Overlay, Parsed[Object]});
  parseSide(OfBase, Overlay, Build);
  for (const ParseRequest &Done : OfBase)
    if (Done.Unit.Built && Done.Result.Base &&
        wasBuiltUnlike(Done.Unit, *Done.Result.Base))
      OfCurrent.push_back({Done.Unit, nullptr, Done.Result});
  parseSide(OfCurrent, {}, Build);

  // The helper may be of another patch release than the compiler.
  for (const ParseRequest &Done : OfBase)
    for (auto *Own : {&Done.Result.Base, &Done.Result.Current})
      if (*Own && (*Own)->Compiler != Done.Unit.Compiler) {
        auto Copy = std::make_shared<Record>(**Own);
        Copy->Compiler = Done.Unit.Compiler;
        *Own = Copy;
      }
  return Parsed;
}

} // namespace tia
