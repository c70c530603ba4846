#include "indexer/scan/BinaryReader.h"
#include "support/Files.h"
#include "support/Parallel.h"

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
      Drafts.push_back({&Built, std::make_shared<Binary>(
                                    Binary{Paths.portable(Built.Path), Kind})});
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
    Own.Status = statusOf(Own.Built->Path);
    if (Own.Result->Kind == BinaryKind::Archive)
      return;
    Error Failed = readLinkedFile(Own.Built->Path).moveInto(Own.File);
    Own.Problem =
        toString(Failed ? std::move(Failed)
                        : splitFrames(Own.File->Records).moveInto(Own.Frames));
  });
  std::vector<Section> Sections;
  for (Draft &Own : Drafts)
    if (Own.File)
      Sections.push_back(
          {Own.Frames, Own.File->Owner, *Own.Result, Own.Problem});
  addUnits(Sections, Indexing::Offer);

  for (Draft &Own : Drafts)
    if (Own.Result->Kind == BinaryKind::Archive)
      Own.Problem = toString(readArchive(*Own.Built, *Own.Result));
  inParallel(Drafts.size(), Parsed.all().empty() ? Drafts.size() : 1,
             [&](size_t I) {
               if (Drafts[I].File)
                 addLinkedCode(Drafts[I]);
               publish(Drafts[I]);
             });
}

void BinaryReader::publish(Draft &Own) {
  BuiltBinary &Built = *Own.Built;
  Binary &Result = *Own.Result;
  if (!Own.Problem.empty()) {
    Result.Units.clear();
    Built.StoodIn.clear();
    Result.Content = Memos.hashOfFile(Built.Path, Own.Status);
    Result.Problem = "the records in " + Paths.display(Result.Path) +
                     " cannot be used: " + Own.Problem +
                     ". Rebuild it from scratch with this tia's plugin; with "
                     "sccache, set SCCACHE_RECACHE=1.";
  }
  Built.UnitOrigins.resize(Result.Units.size(), Built.Path);
  Built.Content = std::move(Own.Result);
  Own = {};
}

void BinaryReader::addLinkedCode(Draft &Own) {
  BuiltBinary &Built = *Own.Built;
  Binary &Result = *Own.Result;
  const LinkedFile &File = *Own.File;
  Built.Interpreter = File.Interpreter;
  Built.Needs = File.Needs;
  bool MayHaveStandIns =
      !Parsed.all().empty() &&
      (!Result.Path.starts_with('/') || Rules.Outputs.contains(Built.Path));
  if (Own.Problem.empty() && (!Result.Units.empty() || MayHaveStandIns)) {
    Result.Exports = File.exports();
    addLinkInputs(File, Built, Result);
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

Error BinaryReader::readArchive(BuiltBinary &Built, Binary &Result) {
  Expected<const InputFile &> File = input({Built.Path});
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
