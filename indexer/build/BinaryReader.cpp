#include "indexer/build/BinaryReader.h"
#include "indexer/build/Files.h"
#include "indexer/build/LinkedMembers.h"
#include "indexer/record/RecordCodec.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Path.h"
#include <set>
#include <sys/mman.h>

namespace tia {

using llvm::sys::path::filename;

static Hash hashOfFile(StringRef Path) {
  std::optional<Buffer> Bytes = llvm::expectedToOptional(readFile(Path));
  return Bytes ? hashOf((*Bytes)->getBuffer()) : 0;
}

/// They are read again on use. LLVM's function for this does nothing with
/// glibc.
static void releasePages(const llvm::MemoryBuffer &File) {
  if (File.getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap)
    madvise(const_cast<char *>(File.getBufferStart()), File.getBufferSize(),
            MADV_DONTNEED);
}

static Hash onlyKeyOf(const InputFile &File) {
  return File.Kind == InputKind::Object && File.Members.front().Keys.size() == 1
             ? File.Members.front().Keys.front()
             : 0;
}

ForeignObject foreignMember(const Member &Object, StringRef File) {
  ForeignObject Code = Object.Code;
  Code.Name = Object.Name.empty()
                  ? File.str()
                  : (File + "(" + filename(Object.Name) + ")").str();
  return Code;
}

const BuiltBinary &BinaryReader::read(StringRef Path, BinaryKind Kind) {
  auto [Known, IsNew] = Binaries.try_emplace(realPath(Path));
  BuiltBinary &Built = Known->second;
  if (!IsNew)
    return Built;
  Built.Path = Known->first();
  auto Result = std::make_shared<Binary>();
  Result->Path = Paths.portable(Built.Path);
  Result->Kind = Kind;
  if (Error Failed = Kind == BinaryKind::Archive ? readArchive(Built, *Result)
                                                 : readLinked(Built, *Result)) {
    Result->Units.clear();
    Built.StoodIn.clear();
    Result->Content = hashOfFile(Built.Path);
    Result->Problem = "the records in " + Paths.display(Result->Path) +
                      " cannot be used: " + toString(std::move(Failed)) +
                      ". Rebuild it from scratch with this tia's plugin; with "
                      "sccache, set SCCACHE_RECACHE=1.";
  }
  Built.UnitOrigins.resize(Result->Units.size(), Built.Path);
  Built.Content = std::move(Result);
  return Built;
}

Expected<const InputFile &> BinaryReader::input(const std::string &Path) {
  if (auto Known = Inputs.find(Path); Known != Inputs.end())
    return Known->second;
  auto Read = [&] {
    return readInputFile(Path, pathBelow(Paths.BuildDirectory, Path)
                                   ? DebugInformation::Skip
                                   : DebugInformation::Hash);
  };
  // Of a recorded object, the key is all that is kept.
  std::optional<InputFile> File;
  std::optional<FileStatus> Status =
      Path.ends_with(".o") ? statusOf(Path) : std::nullopt;
  if (Hash Key = !Status
                     ? 0
                     : Memos.Files.get(FileFact::RecordKey, Path, *Status, [&] {
                         File = llvm::expectedToOptional(Read());
                         return File ? onlyKeyOf(*File) : 0;
                       }))
    File = {InputKind::Object, {{.HasRecords = true, .Keys = {Key}}}};
  if (!File)
    if (Error Failed = Read().moveInto(File))
      return Failed;
  if (File->Kind == InputKind::Object)
    File->Members.front().releaseFile();
  return Inputs[Path] = std::move(*File);
}

Error BinaryReader::addMemberUnits(const Member &Object, StringRef Path,
                                   Binary &Result, Indexing Store) {
  if (!Object.HasRecords || Object.Owner)
    return addUnits(Object.Records, Object.Owner, Result, Store).takeError();
  if (Object.Keys.size() == 1 && Records.contains(Object.Keys.front())) {
    Result.Units.push_back(Records[Object.Keys.front()]);
    return Error::success();
  }
  Expected<InputFile> Again = readInputFile(Path, DebugInformation::Hash);
  if (!Again)
    return Again.takeError();
  StringRef Section =
      Again->Members.empty() ? "" : Again->Members.front().Records;
  return addUnits(Section, nullptr, Result, Store).takeError();
}

Error BinaryReader::readArchive(BuiltBinary &Built, Binary &Result) {
  Expected<const InputFile &> File = input(Built.Path);
  if (!File)
    return File.takeError();
  std::vector<Replacement> Replacements;
  for (const Member &Object : File->Members) {
    if (Error Failed =
            addMemberUnits(Object, Built.Path, Result, Indexing::Offer))
      return Failed;
    if (Object.HasRecords)
      continue;
    Result.Foreign.push_back(foreignMember(Object, Result.Path));
    Replacements.push_back({standInFor(Object, Built.Path), Built.Path});
  }
  replaceForeign(Replacements, {}, Built, Result);
  return Error::success();
}

Error BinaryReader::readLinked(BuiltBinary &Built, Binary &Result) {
  Expected<LinkedFile> File = readLinkedFile(Built.Path);
  if (!File)
    return File.takeError();
  Built.Interpreter = File->Interpreter;
  Built.Needs = File->Needs;
  Expected<Keys> Units = addUnits(File->Records, File->Owner, Result);
  bool MayHaveStandIns =
      !Parsed.all().empty() &&
      (!Result.Path.starts_with('/') || Rules.Outputs.contains(Built.Path));
  if (Units && (!Units->empty() || MayHaveStandIns)) {
    Result.Exports = ExportList([Names = File->Exports, Owner = File->Owner] {
      std::vector<Hash> Hashes = hashesOf(Names);
      releasePages(*Owner);
      return Hashes;
    });
    addLinkInputs(*File, *Units, Built, Result);
    // The records keep the file mapped, but few are ever opened.
    releasePages(*File->Owner);
    if (!Result.Units.empty())
      return Error::success();
    Result = {Result.Path, Result.Kind};
  }
  ForeignObject &Whole = Result.Foreign.emplace_back(File->asForeign());
  Whole.Name = Result.Path;
  Whole.Content = hashOfFile(Built.Path);
  if (Result.Kind == BinaryKind::Executable) {
    Whole.HasInitializers = true;
    for (StringRef Name : File->StrongDefines)
      Whole.Defines.push_back(Name.str());
  }
  return Units.takeError();
}

Expected<BinaryReader::Keys> BinaryReader::addUnits(StringRef Section,
                                                    const Lifeline &Owner,
                                                    Binary &Result,
                                                    Indexing Store) {
  Expected<std::vector<Frame>> Frames = splitFrames(Section);
  if (!Frames)
    return Frames.takeError();
  std::vector<Record> Decoded(Frames->size());
  Strings Problems(Frames->size());
  llvm::parallelFor(0, Frames->size(), [&](size_t I) {
    if (Records.contains((*Frames)[I].Key))
      return;
    Expected<Record> Unit = decodeRecord((*Frames)[I], Parts, Owner);
    if (!Unit)
      Problems[I] = toString(Unit.takeError());
    else if (Unit->HashVersion != CurrentHashVersion)
      Problems[I] = "it has hash version " + llvm::utostr(Unit->HashVersion) +
                    ", and this tia uses " + llvm::utostr(CurrentHashVersion);
    else
      Decoded[I] = std::move(*Unit);
  });

  Keys Found;
  for (auto [Packed, Unit, Problem] : llvm::zip(*Frames, Decoded, Problems)) {
    if (!Problem.empty())
      return failure(Problem);
    std::shared_ptr<const Record> &Shared = Records[Packed.Key];
    if (!Shared) {
      makePortable(Unit);
      if (Store == Indexing::Offer)
        Memos.offerRecord(Paths.absolute(Unit.mainFile()), Packed);
      Shared = std::make_shared<Record>(std::move(Unit));
    }
    Result.Units.push_back(Shared);
    Found.push_back(Packed.Key);
  }
  return Found;
}

Expected<std::vector<std::shared_ptr<const Record>>>
BinaryReader::unitsIn(StringRef Frames) {
  Binary Holder;
  if (Error Failed =
          addUnits(Frames, nullptr, Holder, Indexing::Skip).takeError())
    return Failed;
  return std::move(Holder.Units);
}

std::vector<LinkPart> BinaryReader::partsOf(const BuiltBinary &Built) {
  std::vector<LinkPart> Parts;
  llvm::StringSet<> Seen;
  llvm::DenseSet<const Record *> Placed;
  for (const LinkInput &Input : Built.Offered) {
    auto File = Inputs.find(Input.Path);
    if (File == Inputs.end() || !Seen.insert(Input.Path).second)
      continue;
    bool IsLazy =
        File->second.Kind == InputKind::Archive && !Input.IsWholeArchive;
    for (const Member &Object : File->second.Members) {
      if (const StandIn *Own =
              Object.HasRecords ? nullptr : standInFor(Object, Input.Path))
        Placed.insert(Parts
                          .emplace_back(LinkPart{Input.Path, recordOf(*Own),
                                                 nullptr, IsLazy, Own})
                          .Unit.get());
      else if (!Object.HasRecords)
        Parts.push_back({Input.Path, nullptr, &Object, IsLazy});
      else if (Binary Holder; !llvm::errorToBool(
                   addMemberUnits(Object, Input.Path, Holder, Indexing::Skip)))
        for (const auto &Unit : Holder.Units) {
          Parts.push_back({Input.Path, Unit, nullptr, IsLazy});
          Placed.insert(Unit.get());
        }
    }
  }
  for (const auto &Unit : Built.Content->Units)
    if (!Placed.contains(Unit.get()))
      Parts.push_back({Built.Path, Unit});
  return Parts;
}

void BinaryReader::makePortable(Record &Unit) {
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
  llvm::StringMap<std::string> &Known = PortablePaths[Directory];
  for (SourceFile &File : Unit.Files) {
    std::string &Portable = Known[File.Path];
    if (Portable.empty())
      Portable = Paths.portable(Paths.canonical(Directory, File.Path));
    File.Path = Portable;
  }
  Paths.learnSpelling(Spelled, Unit.mainFile());
  for (Strings *Texts : {&Unit.Paths, &Unit.Literals, &Unit.Options})
    for (std::string &Text : *Texts)
      if (StringRef(Text).contains('/'))
        Text = Paths.portableText(Text);
  for (Marker &Declared : Unit.Markers)
    Declared.Argument = Paths.portableText(Declared.Argument);
  Unit.WorkingDirectory.clear();
  Unit.BuildDirectory.clear();
}

void BinaryReader::addLinkInputs(const LinkedFile &File, const Keys &Units,
                                 BuiltBinary &Built, Binary &Result) {
  LinkInputs Link = findLinkInputs(Built.Path, Rules, Paths, Memos);
  if (Link.Facts.Source == LinkSource::None)
    guessLinkInputs(Built.Path, File, Link);
  Result.Linked = std::move(Link.Facts);
  Built.ForeignInputs = Link.Scripts;
  Built.Offered = Link.Code;
  Built.UnitOrigins.assign(Units.size(), Built.Path);
  std::unordered_map<Hash, size_t> Unplaced;
  for (auto [Position, Key] : llvm::enumerate(Units))
    Unplaced.try_emplace(Key, Position);

  std::vector<Candidate> Candidates;
  std::vector<std::pair<StringRef, uint32_t>> Places;
  llvm::StringSet<> Seen;
  uint32_t UnitsBefore = 0;
  for (const LinkInput &Input : Link.Code) {
    if (!Seen.insert(Input.Path).second)
      continue;
    Expected<const InputFile &> Content = input(Input.Path);
    if (!Content) {
      llvm::consumeError(Content.takeError());
      Result.Unexplained = Paths.display(Paths.portable(Input.Path));
      continue;
    }
    bool IsObject = Content->Kind == InputKind::Object;
    for (const Member &Object : Content->Members) {
      for (Hash Key : Object.Keys) {
        auto Position = Unplaced.find(Key);
        if (Position != Unplaced.end()) {
          Built.UnitOrigins[Position->second] = Input.Path;
          ++UnitsBefore;
        } else if (IsObject) {
          Built.UnlinkedObject = Input.Path;
        }
      }
      if (!Object.HasRecords) {
        Candidates.push_back({&Object, IsObject || Input.IsWholeArchive});
        Places.emplace_back(Input.Path, UnitsBefore);
      }
    }
  }

  RecordedNames Recorded(Result, Candidates, File, "names " + Built.Path,
                         Memos);
  markLinkedMembers(Candidates, Result, Recorded, File);
  Strings Objects, Recordless = Link.Scripts;
  std::vector<Replacement> Replacements;
  for (auto [Found, Place] : llvm::zip(Candidates, Places)) {
    if (!Found.IsLinked)
      continue;
    auto [Path, Before] = Place;
    Result.Foreign.push_back(
        foreignMember(*Found.Object, Paths.portable(Path)));
    Result.Foreign.back().UnitsBefore = Before;
    if (Built.ForeignInputs.empty() || Built.ForeignInputs.back() != Path)
      Built.ForeignInputs.push_back(Path.str());
    Replacements.push_back({standInFor(*Found.Object, Path), Path.str()});
    if (Replacements.back().Unit)
      continue;
    if (Recordless.empty() || Recordless.back() != Path)
      Recordless.push_back(Path.str());
    if (Rules.Outputs.contains(Path))
      Objects.push_back(Found.Object->Name.empty() ? Path.str()
                                                   : Found.Object->Name);
  }
  for (const std::string &Path : Recordless)
    Result.OtherInputs.push_back(Paths.portable(Path));
  addForeignSources(Objects, Result);

  Strings Explained;
  for (const Replacement &Each : Replacements)
    if (Each.Unit)
      Explained.push_back(Each.Unit->Step.Source);
  if (Result.Unexplained.empty())
    Result.Unexplained =
        findUnexplained(Result, Recorded, File, Link.IsComplete, Explained);
  replaceForeign(Replacements, File.InitializerOrder, Built, Result);
  if (!Result.Unexplained.empty() ||
      Result.Linked.Source != LinkSource::Command)
    Result.Content = hashOfFile(Built.Path);
}

/// An archive knows its members by file name only.
void BinaryReader::addForeignSources(const Strings &Objects, Binary &Result) {
  if (Objects.empty())
    return;
  if (OutputsByName.empty())
    for (StringRef Output : Rules.Outputs.keys())
      OutputsByName[filename(Output)].push_back(Output.str());
  std::set<std::string> Made;
  for (const std::string &Object : Objects)
    for (const std::string &Output : OutputsByName.lookup(filename(Object)))
      Made.insert(Output);
  auto [Known, IsNew] =
      ForeignSources.try_emplace(Strings(Made.begin(), Made.end()));
  if (IsNew)
    for (const std::string &Source : Rules.sourcesOf(Known->first))
      if (pathBelow(Paths.Top, Source) ||
          pathBelow(Paths.BuildDirectory, Source))
        Known->second.push_back(Paths.portable(Source));
  llvm::append_range(Result.OtherInputs, Known->second);
}

Expected<std::vector<const BuiltBinary *>>
BinaryReader::librariesOf(const BuiltBinary &Program, const Command &Run) {
  std::vector<const BuiltBinary *> Libraries;
  std::string Loader = Program.Interpreter;
  if (Program.Content->Kind == BinaryKind::SharedLibrary) {
    static const std::string Own =
        llvm::expectedToOptional(readLinkedFile("/proc/self/exe"))
            .value_or(LinkedFile())
            .Interpreter.str();
    Loader = Own;
  }
  if (Loader.empty())
    return Libraries;

  Strings Question = {
      Loader, llvm::sys::path::parent_path(Program.Path).str(), Run.Directory,
      Program.Needs ? llvm::utostr(Program.Needs) : Program.Path};
  for (const auto &[Name, Value] : Run.Environment)
    if (Name.starts_with("LD_") || Name.starts_with("GLIBC_"))
      Question.push_back(Name + "=" + Value.value_or(""));
  if (auto Known = Loaded.find(Question); Known != Loaded.end())
    return Known->second;

  // The loader alone knows all its rules. It runs no code of the program.
  Command List = Run;
  List.Words = {Loader, "--list", Program.Path};
  Expected<Outcome> Result = runProcess(List, {.TimeoutSeconds = 60});
  if (!Result)
    return Result.takeError();
  if (!Result->succeeded())
    return failure(StringRef(Result->Output).trim());
  for (StringRef Line : llvm::split(Result->Output, '\n')) {
    if (!Line.consume_front("\t"))
      continue;
    Line = Line.rsplit(" (0x").first;
    StringRef Path = Line.contains(" => ") ? Line.split(" => ").second : Line;
    if (Path == "not found")
      return failure(Line);
    if (Path.contains('/'))
      Libraries.push_back(
          &read(joinPath(Run.Directory, Path), BinaryKind::SharedLibrary));
  }
  return Loaded[Question] = Libraries;
}

} // namespace tia
