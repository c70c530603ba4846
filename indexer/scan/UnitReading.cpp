// The part of BinaryReader that turns frames into portable records, each once.
#include "indexer/scan/BinaryReader.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

void BinaryReader::addUnits(ArrayRef<Section> Sections, Indexing Store) {
  struct Decoding {
    const Frame &Packed;
    const Section &In;
    std::shared_ptr<Record> Unit;
    std::string Spelled, Problem;
  };
  std::vector<Decoding> Jobs;
  std::unordered_map<Hash, size_t> JobOf;
  for (const Section &In : Sections)
    for (const Frame &Packed : In.Frames)
      if (!Records.contains(Packed.Key) &&
          JobOf.try_emplace(Packed.Key, Jobs.size()).second)
        Jobs.push_back({Packed, In});
  inParallel(Jobs.size(), [&](size_t I) {
    Decoding &Job = Jobs[I];
    Expected<Record> Unit = decodeRecord(Job.Packed, Parts, Job.In.Owner);
    if (!Unit) {
      Job.Problem = toString(Unit.takeError());
    } else if (!isUsableHashVersion(Unit->HashVersion)) {
      Job.Problem = "it has hash version " + llvm::utostr(Unit->HashVersion) +
                    ", and this tia uses " + llvm::utostr(CurrentHashVersion);
    } else {
      Job.Unit = std::make_shared<Record>(std::move(*Unit));
      Job.Spelled = makeFilesPortable(*Job.Unit);
    }
  });

  for (Decoding &Job : Jobs) {
    if (!Job.Unit)
      continue;
    Paths.learnSpelling(Job.Spelled, Job.Unit->mainFile());
    if (Store == Indexing::Offer)
      Memos.offerRecord(Paths.absolute(Job.Unit->mainFile()), Job.Packed);
    Records[Job.Packed.Key] = Job.Unit;
  }
  inParallel(Jobs.size(), [&](size_t I) {
    if (Jobs[I].Unit)
      makeTextsPortable(*Jobs[I].Unit);
  });

  for (const Section &In : Sections)
    for (const Frame &Packed : In.Frames) {
      if (!In.Problem.empty())
        break;
      if (auto Known = Records.find(Packed.Key); Known != Records.end())
        In.Result.Units.push_back(Known->second);
      else if (const Decoding &Job = Jobs[JobOf[Packed.Key]];
               &Job.Packed == &Packed)
        In.Problem = Job.Problem;
      else // The damage may be in the other file's copy alone.
        In.Problem =
            toString(addUnits(Packed.Bytes, In.Owner, In.Result, Store));
    }
}

Error BinaryReader::addUnits(StringRef Frames, const BufferOwner &Owner,
                             Binary &Result, Indexing Store) {
  Expected<std::vector<Frame>> Split = splitFrames(Frames);
  if (!Split)
    return Split.takeError();
  std::string Problem;
  addUnits({{*Split, Owner, Result, Problem}}, Store);
  return Problem.empty() ? Error::success() : failure(Problem);
}

Error BinaryReader::addMemberUnits(const Member &Object, StringRef Path,
                                   Binary &Result, Indexing Store) {
  if (!Object.HasRecords || Object.Owner)
    return addUnits(Object.Records, Object.Owner, Result, Store);
  if (Object.Keys.size() == 1 && Records.contains(Object.Keys.front())) {
    Result.Units.push_back(Records[Object.Keys.front()]);
    return Error::success();
  }
  Expected<InputFile> Again = readInputFile(Path, DebugInformation::Hash);
  if (!Again)
    return Again.takeError();
  StringRef Section =
      Again->Members.empty() ? "" : Again->Members.front().Records;
  return addUnits(Section, nullptr, Result, Store);
}

Expected<std::vector<std::shared_ptr<const Record>>>
BinaryReader::unitsIn(StringRef Frames) {
  Binary Holder;
  if (Error Failed = addUnits(Frames, nullptr, Holder, Indexing::Skip))
    return Failed;
  return std::move(Holder.Units);
}

std::string BinaryReader::makeFilesPortable(Record &Unit) {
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
  std::lock_guard Lock(Mutex);
  llvm::StringMap<std::string> &Known = PortablePaths[Directory];
  for (SourceFile &File : Unit.Files) {
    std::string &Portable = Known[File.Path];
    if (Portable.empty())
      Portable = Paths.portable(Paths.canonical(Directory, File.Path));
    File.Path = Portable;
  }
  Unit.WorkingDirectory.clear();
  Unit.BuildDirectory.clear();
  return Spelled;
}

void BinaryReader::makeTextsPortable(Record &Unit) {
  for (Strings *Texts : {&Unit.Paths, &Unit.Literals, &Unit.Options})
    for (std::string &Text : *Texts)
      if (StringRef(Text).contains('/'))
        Text = Paths.portableText(Text);
  for (Marker &Declared : Unit.Markers)
    Declared.Argument = Paths.portableText(Declared.Argument);
}

} // namespace tia
