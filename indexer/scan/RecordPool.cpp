#include "indexer/scan/RecordPool.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include <unordered_set>

namespace tia {

static Expected<Record> decodeUsable(const Frame &Packed,
                                     const BufferOwner &Owner) {
  Expected<Record> Unit =
      decodeRecord(Packed, RecordParts::WithoutDeclarations, Owner);
  if (Unit && !isUsableHashVersion(Unit->HashVersion))
    return failure("it has hash version " + Twine(Unit->HashVersion) +
                   ", and this tia uses " + Twine(CurrentHashVersion));
  return Unit;
}

Error RecordPool::add(ArrayRef<RecordSection> Sections) {
  struct Job {
    Frame Packed;
    BufferOwner Owner;
    std::shared_ptr<Record> Unit;
    std::string Problem;
  };
  std::vector<Job> Jobs;
  std::unordered_set<Hash> Queued;
  std::string Problem;
  for (const RecordSection &Section : Sections) {
    std::vector<Frame> Frames;
    Problem += toString(splitFrames(Section.Frames).moveInto(Frames));
    for (const Frame &Packed : Frames)
      if (!Known.contains(Packed.Key) && Queued.insert(Packed.Key).second)
        Jobs.push_back({Packed, Section.Owner});
  }
  inParallel(Jobs.size(), [&](size_t I) {
    Job &Own = Jobs[I];
    if (Expected<Record> Unit = decodeUsable(Own.Packed, Own.Owner))
      Own.Unit = std::make_shared<Record>(std::move(*Unit));
    else
      Own.Problem = toString(Unit.takeError());
  });

  for (const Job &Own : Jobs)
    if (Own.Unit) {
      makeFilesPortable(*Own.Unit);
      Known[Own.Packed.Key] = Own.Unit;
    } else if (Problem.empty()) {
      Problem = Own.Problem;
    }
  // Only now are all the spellings of the checkout's path known.
  inParallel(Jobs.size(), [&](size_t I) {
    if (Jobs[I].Unit)
      makeTextsPortable(*Jobs[I].Unit);
  });
  return Problem.empty() ? Error::success() : failure(Problem);
}

Expected<SharedRecords> RecordPool::unitsIn(const RecordSection &Section) {
  if (Error Failed = add(Section))
    return Failed;
  SharedRecords Units;
  for (const Frame &Packed : cantFail(splitFrames(Section.Frames)))
    Units.push_back(Known.at(Packed.Key));
  return Units;
}

Expected<SharedRecords> RecordPool::unitsIn(const Member &Object,
                                            StringRef Path) {
  if (!Object.HasRecords || Object.Owner)
    return unitsIn({Object.Records, Object.Owner});
  if (Object.Keys.size() == 1 && Known.contains(Object.Keys.front()))
    return SharedRecords{Known.at(Object.Keys.front())};
  Expected<InputFile> Again = readInputFile(Path, DebugInformation::Hash);
  if (!Again)
    return Again.takeError();
  return unitsIn(
      {Again->Members.empty() ? "" : Again->Members.front().Records});
}

void RecordPool::makeFilesPortable(Record &Unit) {
  // A compiler cache may have made this record in another build directory.
  std::string Directory = Unit.WorkingDirectory;
  if (std::optional<StringRef> Below =
          pathBelow(Unit.BuildDirectory, Directory);
      Below && !Unit.BuildDirectory.empty() &&
      !pathBelow(Paths.BuildDirectory, Unit.BuildDirectory)) {
    std::string Here = joinPath(Paths.BuildDirectory, *Below);
    if (isRegularFile(joinPath(Here, Unit.mainFile())))
      Directory = Here;
  }
  std::string Spelled = Unit.mainFile().str();
  llvm::StringMap<std::string> &InDirectory = PortablePaths[Directory];
  for (SourceFile &File : Unit.Files) {
    std::string &Portable = InDirectory[File.Path];
    if (Portable.empty())
      Portable = Paths.portable(Paths.canonical(Directory, File.Path));
    File.Path = Portable;
  }
  Unit.WorkingDirectory.clear();
  if (!Unit.BuildDirectory.empty())
    BuildDirectories.insert(std::exchange(Unit.BuildDirectory, ""));
  Paths.learnSpelling(Spelled, Unit.mainFile());
}

void RecordPool::makeTextsPortable(Record &Unit) const {
  for (Strings *Texts : {&Unit.Paths, &Unit.Literals, &Unit.Options})
    for (std::string &Text : *Texts)
      if (StringRef(Text).contains('/'))
        Text = Paths.portableText(Text);
  for (Marker &Declared : Unit.Markers)
    Declared.Argument = Paths.portableText(Declared.Argument);
}

} // namespace tia
