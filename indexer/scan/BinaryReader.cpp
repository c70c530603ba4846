#include "indexer/scan/BinaryReader.h"
#include "support/Files.h"
#include "support/Parallel.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Path.h"

namespace tia {

const BuiltBinary &BinaryReader::read(StringRef Path, BinaryKind Kind) {
  std::string Real = Binaries.contains(Path) ? Path.str() : realPath(Path);
  if (!Binaries.contains(Real))
    readAll({{Real, Kind}});
  return Binaries[Real];
}

void BinaryReader::readAll(ArrayRef<std::pair<std::string, BinaryKind>> Files) {
  std::vector<Draft> Drafts;
  for (const auto &[Path, Kind] : Files)
    if (auto [Known, IsNew] = Binaries.try_emplace(realPath(Path)); IsNew) {
      BuiltBinary &Built = Known->second;
      Built.Path = Known->first();
      Drafts.push_back({Built, {Paths.portable(Built.Path), Kind}});
    }
  // Those that are read together are in memory together.
  constexpr size_t Together = 32;
  for (size_t Done = 0; Done < Drafts.size(); Done += Together)
    readTogether(
        llvm::MutableArrayRef(Drafts).drop_front(Done).take_front(Together));
}

void BinaryReader::readTogether(llvm::MutableArrayRef<Draft> Drafts) {
  inParallel(Drafts.size(), [&](size_t I) {
    Draft &Own = Drafts[I];
    Own.Status = statusOf(Own.Built.Path);
    if (Own.Result.Kind != BinaryKind::Archive)
      Own.Problem = toString(readLinkedFile(Own.Built.Path).moveInto(Own.File));
    if (Own.File)
      findRecords(Own);
  });
  std::vector<RecordSection> Sections;
  for (const Draft &Own : Drafts)
    if (Own.File)
      Sections.push_back(Own.Section);
  // A problem comes up again below, for each file that has it.
  llvm::consumeError(Records.add(Sections));
  for (Draft &Own : Drafts)
    if (Own.Result.Kind == BinaryKind::Archive)
      Own.Problem = toString(readArchive(Own));
    else if (Own.File)
      Own.Problem =
          toString(Records.unitsIn(Own.Section).moveInto(Own.Result.Units));

  // The records of stand-ins are made on demand, by one thread.
  inParallel(Drafts.size(), Parsed.all().empty() ? Drafts.size() : 1,
             [&](size_t I) {
               if (Drafts[I].File)
                 addLinkedCode(Drafts[I]);
               publish(Drafts[I]);
             });
}

void BinaryReader::findRecords(Draft &Own) {
  BuiltBinary &Built = Own.Built;
  Own.Section = {Own.File->Records, Own.File->Owner};
  bool IsOutput = Rules.Outputs.contains(Built.Path);
  if (!Own.Section.Frames.empty() ||
      (!IsOutput && Own.Result.Path.starts_with('/')) ||
      !mayBeStripped(*Own.File))
    return;
  Recovery Found = recoverRecords(
      *Own.File, findLinkInputs(Built.Path, Rules.Steps, Paths, Memos));
  // Prebuilt libraries are often stripped too.
  if (Found.State == Stripping::Suspected && !IsOutput &&
      (!Rules.Tool.empty() || !pathBelow(Paths.BuildDirectory, Built.Path)))
    return;
  Built.Stripped = Found.State;
  Built.ForeignInputs = std::move(Found.Inputs);
  auto Frames = std::make_shared<std::string>(std::move(Found.Frames));
  Own.Section = {*Frames, Frames};
}

std::string BinaryReader::noteOnStripping(const Binary &Linked) const {
  auto Known = Binaries.find(Paths.absolute(Linked.Path));
  if (Known == Binaries.end() || !Linked.Units.empty())
    return "";
  std::string Name = Paths.display(Linked.Path);
  if (Known->second.Stripped == Stripping::Lost)
    return Name + " was stripped of its records, and tia cannot tell which "
                  "objects it holds. Strip it with --keep-section=.tia.";
  if (Known->second.Stripped == Stripping::Suspected)
    return Name + " is stripped and has no records, and tia cannot see how it "
                  "was linked. If it is compiled with the plugin, strip it "
                  "with --keep-section=.tia.";
  return "";
}

Strings BinaryReader::notes() const {
  Strings Notes;
  for (const auto &Built : Binaries)
    if (std::string Note = noteOnStripping(*Built.second.Content);
        !Note.empty())
      Notes.push_back(std::move(Note));
  llvm::sort(Notes);
  llvm::append_range(Notes, Parsed.notes());
  return Notes;
}

void BinaryReader::publish(Draft &Own) {
  BuiltBinary &Built = Own.Built;
  Binary &Result = Own.Result;
  if (!Own.Problem.empty()) {
    Result.Units.clear();
    Built.StoodIn.clear();
    Result.Content = Memos.hashOfFile(Built.Path, Own.Status);
    Result.Problem = "the records in " + Paths.display(Result.Path) +
                     " cannot be used: " + Own.Problem +
                     ". Rebuild it from scratch with this tia's plugin; with "
                     "sccache, set SCCACHE_RECACHE=1.";
  }
  Built.UnitOrigins.resize(Result.Units.size());
  for (std::string &Origin : Built.UnitOrigins)
    if (Origin.empty())
      Origin = Built.Path;
  Built.Content = std::make_shared<Binary>(std::move(Result));
  Own.File.reset();
  Own.Section = {};
}

void BinaryReader::addLinkedCode(Draft &Own) {
  BuiltBinary &Built = Own.Built;
  Binary &Result = Own.Result;
  const LinkedFile &File = *Own.File;
  Built.Interpreter = File.Interpreter;
  Built.Needs = File.Needs;
  bool MayHaveStandIns =
      !Parsed.all().empty() &&
      (!Result.Path.starts_with('/') || Rules.Outputs.contains(Built.Path));
  if (Own.Problem.empty() && (!Result.Units.empty() || MayHaveStandIns)) {
    Result.Exports = File.exports();
    addLinkInputs(Own);
    if (!Result.Unexplained.empty() ||
        Result.Linked.Source != LinkSource::Command)
      Result.Content = Memos.hashOfFile(Built.Path, Own.Status);
    // The records keep the file mapped, but few are ever opened.
    releasePages(*File.Owner);
    if (!Result.Units.empty())
      return;
    Result = {Result.Path, Result.Kind};
  }
  ForeignObject &Whole = Result.Foreign.emplace_back(File.asForeign());
  Whole.Name = Result.Path;
  Whole.Content = Memos.hashOfFile(Built.Path, Own.Status);
  if (Result.Kind == BinaryKind::Executable) {
    Whole.HasInitializers = true;
    for (StringRef Name : File.StrongDefines)
      Whole.Defines.push_back(Name.str());
  }
}

void BinaryReader::addLinkInputs(Draft &Own) {
  BuiltBinary &Built = Own.Built;
  Binary &Result = Own.Result;
  LinkInputs Link = findLinkInputs(Built.Path, Rules.Steps, Paths, Memos);
  if (Link.Facts.Source == LinkSource::None)
    Link.Code = guessLinkInputs(Built.Path, *Own.File, Parsed);
  Result.Linked = std::move(Link.Facts);
  LinkMatch Match = matchLinkInputs(Result, *Own.File, Link.Code, Inputs);
  Built.Offered = std::move(Link.Code);
  Built.UnitOrigins = std::move(Match.UnitOrigins);
  Built.UnlinkedObject = std::move(Match.UnlinkedObject);

  for (const std::string &Script : Link.Scripts)
    if (modified(Script) > modified(Built.Path))
      Built.UnlinkedScript = Script;
  // What tests do with these bytes says nothing about a link with that script.
  if (!Built.UnlinkedScript.empty())
    Result.Linked.Options.push_back(
        "linked as " +
        std::to_string(Memos.hashOfFile(Built.Path, Own.Status)));
  Strings Recordless = Link.Scripts, Made;
  for (const ForeignPart &Part : Match.Foreign) {
    Built.ForeignInputs.push_back(Part.Container);
    if (Substitutes.find(*Part.Object, Part.Container))
      continue;
    Recordless.push_back(Part.Container);
    if (Rules.Outputs.contains(Part.Container))
      Made.push_back(Part.Object->Name.empty() ? Part.Container
                                               : Part.Object->Name);
  }
  for (Strings *Files : {&Built.ForeignInputs, &Recordless})
    Files->erase(llvm::unique(*Files), Files->end());
  for (const std::string &Path : Recordless)
    Result.OtherInputs.push_back(Paths.portable(Path));
  if (!Made.empty())
    llvm::append_range(Result.OtherInputs, ForeignSources.get(Made, [&] {
      return sourcesOf(Made);
    }));

  addForeignCode(Match.Foreign, Own);
  Result.Unexplained = Match.Unreadable.empty()
                           ? Match.Unexplained
                           : Paths.display(Paths.portable(Match.Unreadable));
  if (Result.Unexplained.empty() && !Link.IsComplete)
    Result.Unexplained = findUnexplainedSource(Result, *Own.File);
}

/// Those of the project, as portable paths. An archive knows its members by
/// file name only.
Strings BinaryReader::sourcesOf(const Strings &Objects) {
  using llvm::sys::path::filename;
  llvm::StringSet<> Names;
  for (StringRef Object : Objects)
    Names.insert(filename(Object));
  Strings Made, Sources;
  for (StringRef Output : Rules.Outputs.keys())
    if (Names.contains(filename(Output)))
      Made.push_back(Output.str());
  llvm::sort(Made);
  for (const std::string &Source : Rules.sourcesOf(Made))
    if (pathBelow(Paths.Top, Source) || pathBelow(Paths.BuildDirectory, Source))
      Sources.push_back(Paths.portable(Source));
  return Sources;
}

/// Each part becomes a unit if it has a stand-in, and else a foreign object.
void BinaryReader::addForeignCode(ArrayRef<ForeignPart> Parts, Draft &Own) {
  std::vector<const StandIn *> Units;
  std::map<const StandIn *, std::string> Containers;
  for (const ForeignPart &Part : Parts)
    Containers[Units.emplace_back(
        Substitutes.find(*Part.Object, Part.Container))] = Part.Container;
  if (Own.File && !Parsed.all().empty())
    sortByInitializers(Units, Own.File->initializerOrder());

  BuiltBinary &Built = Own.Built;
  Binary &Result = Own.Result;
  Built.UnitOrigins.resize(Result.Units.size());
  for (auto [Part, Unit] : llvm::zip(Parts, Units)) {
    size_t Position = Part.UnitsBefore + Built.StoodIn.size();
    if (!Unit) {
      Result.Foreign.push_back(
          foreignMember(*Part.Object, Paths.portable(Part.Container)));
      Result.Foreign.back().UnitsBefore = Position;
      continue;
    }
    Result.Units.insert(Result.Units.begin() + Position,
                        Substitutes.recordOf(*Unit));
    Built.UnitOrigins.insert(Built.UnitOrigins.begin() + Position,
                             Containers[Unit]);
    Built.StoodIn.push_back(Unit);
  }
}

Error BinaryReader::readArchive(Draft &Own) {
  const std::string &Path = Own.Built.Path;
  Expected<const InputFile &> File = Inputs.read(Path);
  if (!File)
    return File.takeError();
  std::vector<ForeignPart> Parts;
  for (const Member &Object : File->Members) {
    Expected<SharedRecords> Units = Records.unitsIn(Object, Path);
    if (!Units)
      return Units.takeError();
    llvm::append_range(Own.Result.Units, *Units);
    if (!Object.HasRecords)
      Parts.push_back({&Object, Path});
  }
  addForeignCode(Parts, Own);
  return Error::success();
}

std::vector<LinkPart> BinaryReader::partsOf(const BuiltBinary &Built) {
  std::vector<LinkPart> Parts;
  llvm::StringSet<> Seen;
  for (const LinkInput &Input : Built.Offered) {
    Expected<const InputFile &> File = Inputs.read(Input.Path);
    if (llvm::errorToBool(File.takeError()) || !Seen.insert(Input.Path).second)
      continue;
    bool IsLazy = File->Kind == InputKind::Archive && !Input.IsWholeArchive;
    for (const Member &Object : File->Members)
      if (Object.HasRecords) {
        for (const auto &Unit :
             llvm::expectedToOptional(Records.unitsIn(Object, Input.Path))
                 .value_or(SharedRecords()))
          Parts.push_back({Input.Path, Unit, nullptr, IsLazy});
      } else if (const StandIn *Own = Substitutes.find(Object, Input.Path)) {
        Parts.push_back(
            {Input.Path, Substitutes.recordOf(*Own), nullptr, IsLazy, Own});
      } else {
        Parts.push_back({Input.Path, nullptr, &Object, IsLazy});
      }
  }
  llvm::DenseSet<const Record *> Placed;
  for (const LinkPart &Part : Parts)
    Placed.insert(Part.Unit.get());
  for (const auto &Unit : Built.Content->Units)
    if (!Placed.contains(Unit.get()))
      Parts.push_back({Built.Path, Unit});
  return Parts;
}

Expected<std::vector<const BuiltBinary *>>
BinaryReader::librariesOf(const BuiltBinary &Program, const Command &Run) {
  Expected<Strings> Told = Loading.librariesOf(
      {Program.Path, Program.Content->Kind == BinaryKind::SharedLibrary,
       Program.Interpreter, Program.Needs},
      Run);
  if (!Told)
    return Told.takeError();
  std::vector<const BuiltBinary *> Libraries;
  Libraries.reserve(Told->size());
  for (const std::string &Path : *Told)
    Libraries.push_back(&read(Path, BinaryKind::SharedLibrary));
  return Libraries;
}

} // namespace tia
