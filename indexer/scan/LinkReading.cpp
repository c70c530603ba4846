// The part of BinaryReader that matches a binary with the inputs of its link.
#include "indexer/platform/LinkedMembers.h"
#include "indexer/scan/BinaryReader.h"
#include "support/Files.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Path.h"
#include <set>

namespace tia {

using llvm::sys::path::filename;

ForeignObject foreignMember(const Member &Object, StringRef File) {
  ForeignObject Code = Object.Code;
  Code.Name = Object.Name.empty()
                  ? File.str()
                  : (File + "(" + filename(Object.Name) + ")").str();
  return Code;
}

Expected<InputFile> BinaryReader::readInput(const LinkInput &Input) {
  Expected<InputFile> File =
      readInputFile(Input.Path, pathBelow(Paths.BuildDirectory, Input.Path)
                                    ? DebugInformation::Skip
                                    : DebugInformation::Hash);
  if (File && File->Kind == InputKind::Object)
    File->Members.front().releaseFile();
  return File;
}

Expected<const InputFile &> BinaryReader::input(const LinkInput &Input) {
  const auto &Known =
      Inputs.get(Input.Path, [&]() -> std::variant<InputFile, std::string> {
        Expected<InputFile> File = readInput(Input);
        if (!File)
          return toString(File.takeError());
        return std::move(*File);
      });
  if (const auto *Problem = std::get_if<std::string>(&Known))
    return failure(*Problem);
  return std::get<InputFile>(Known);
}

std::vector<LinkPart> BinaryReader::partsOf(const BuiltBinary &Built) {
  std::vector<LinkPart> Parts;
  llvm::StringSet<> Seen;
  llvm::DenseSet<const Record *> Placed;
  for (const LinkInput &Input : Built.Offered) {
    Expected<const InputFile &> File = input(Input);
    if (llvm::errorToBool(File.takeError()) || !Seen.insert(Input.Path).second)
      continue;
    bool IsLazy = File->Kind == InputKind::Archive && !Input.IsWholeArchive;
    for (const Member &Object : File->Members) {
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

void BinaryReader::addLinkInputs(const LinkedFile &File, BuiltBinary &Built,
                                 Binary &Result) {
  LinkInputs Link = findLinkInputs(Built.Path, Rules.Steps, Paths, Memos);
  if (Link.Facts.Source == LinkSource::None)
    guessLinkInputs(Built.Path, File, Link);
  Result.Linked = std::move(Link.Facts);
  Built.ForeignInputs = Link.Scripts;
  Built.Offered = Link.Code;
  Built.UnitOrigins.assign(Result.Units.size(), Built.Path);
  std::unordered_map<Hash, size_t> Unplaced;
  for (auto [Position, Unit] : llvm::enumerate(Result.Units))
    Unplaced.try_emplace(Unit->Key, Position);

  std::vector<Candidate> Candidates;
  std::vector<std::pair<StringRef, uint32_t>> Places;
  llvm::StringSet<> Seen;
  uint32_t UnitsBefore = 0;
  for (const LinkInput &Input : Link.Code) {
    if (!Seen.insert(Input.Path).second)
      continue;
    Expected<const InputFile &> Content = input(Input);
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
  markLinkedMembers(Candidates, Result, Recorded);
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
  if (!Explained.empty())
    replaceForeign(Replacements, File.initializerOrder(), Built, Result);
}

/// An archive knows its members by file name only.
void BinaryReader::addForeignSources(const Strings &Objects, Binary &Result) {
  if (Objects.empty())
    return;
  std::lock_guard Lock(Mutex);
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

} // namespace tia
