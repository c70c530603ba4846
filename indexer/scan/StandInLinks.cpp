// The part of BinaryReader for objects without a `.tia` section. The binary is
// first read as foreign code, which finds the objects that it holds. Those with
// a stand-in then become units.
#include "indexer/scan/Adapt.h"
#include "indexer/scan/BinaryReader.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

using llvm::sys::path::filename;

std::shared_ptr<const Record> BinaryReader::recordOf(const StandIn &Unit) {
  auto [Known, IsNew] = Adapted.try_emplace(&Unit);
  if (!IsNew)
    return Known->second;
  auto Found = llvm::expectedToOptional(unitsIn(Unit.Read.Frame));
  if (!Found || Found->size() != 1)
    return nullptr;
  auto Own = std::make_shared<Record>(*Found->front());
  // Large builds cannot afford both.
  Records.erase(cantFail(splitFrames(Unit.Read.Frame)).front().Key);
  addRealCommand(*Own, Unit.Step, Parsed, Paths);
  // So that the unit counts as changed once the object catches up.
  if (!Unit.NewerInput.empty())
    Own->Options.emplace_back("an object older than its sources #" +
                              llvm::utohexstr(Unit.Object.Code.Content));
  if (AddsUnseenCode && !Unit.Read.Branches.File.empty())
    addUnseenCode(*Own, Unit, hashOfText(Unit, Paths), Parsed, Paths);
  return Known->second = Own;
}

const StandIn *BinaryReader::standInFor(const Member &Object,
                                        StringRef Container) {
  const StandIn *Found = Parsed.find(Object, Container);
  return Found && recordOf(*Found) ? Found : nullptr;
}

/// The symbol table names the source of each object. Taking too many is safe,
/// and what is left over shows as unexplained.
void BinaryReader::guessLinkInputs(StringRef Path, const LinkedFile &File,
                                   LinkInputs &Link) const {
  llvm::StringSet<> Defined;
  Defined.insert(File.StrongDefines.begin(), File.StrongDefines.end());
  std::multimap<StringRef, const StandIn *> ByName;
  int64_t Linked = modified(Path);
  for (const StandIn &Unit : Parsed.all())
    if (modified(Unit.Step.Object) <= Linked)
      ByName.emplace(filename(Unit.Step.Source), &Unit);
  for (StringRef Source : File.SourceFiles) {
    auto Namesakes = llvm::to_vector(llvm::make_second_range(
        llvm::make_range(ByName.equal_range(filename(Source)))));
    auto Fits = [&](const StandIn *Unit) {
      return llvm::all_of(Unit->Object.StrongDefines, [&](StringRef Name) {
        return Defined.contains(Name);
      });
    };
    bool AnyFits = llvm::any_of(Namesakes, Fits);
    for (const StandIn *Unit : Namesakes)
      if (!AnyFits || Fits(Unit))
        Link.Code.push_back({Unit->Step.Object});
  }
}

/// The linker takes an archive's members as it comes to need them, and their
/// initialisers run in that order.
static void sortByInitializers(std::vector<const StandIn *> &Units,
                               ArrayRef<StringRef> Order) {
  llvm::StringMap<size_t> Ranks;
  for (auto [Rank, Source] : llvm::enumerate(Order))
    if (auto [Known, IsNew] = Ranks.try_emplace(filename(Source), Rank + 1);
        !IsNew)
      Known->second = 0;
  std::vector<const StandIn **> Slots;
  std::multimap<size_t, const StandIn *> Sorted;
  for (const StandIn *&Unit : Units)
    if (size_t Rank = Unit ? Ranks.lookup(filename(Unit->Step.Source)) : 0) {
      Slots.push_back(&Unit);
      Sorted.emplace(Rank, Unit);
    }
  for (auto [Slot, Ranked] : llvm::zip(Slots, Sorted))
    *Slot = Ranked.second;
}

void BinaryReader::replaceForeign(ArrayRef<Replacement> Replacements,
                                  ArrayRef<StringRef> Order, BuiltBinary &Built,
                                  Binary &Result) {
  std::vector<const StandIn *> Units;
  std::map<const StandIn *, std::string> Containers;
  for (const Replacement &Each : Replacements) {
    Units.push_back(Each.Unit);
    Containers[Each.Unit] = Each.Container;
  }
  sortByInitializers(Units, Order);

  Built.UnitOrigins.resize(Result.Units.size(), Built.Path);
  std::vector<ForeignObject> Objects = std::exchange(Result.Foreign, {});
  for (auto [Object, Unit] : llvm::zip(Objects, Units)) {
    Object.UnitsBefore += Built.StoodIn.size();
    if (!Unit) {
      Result.Foreign.push_back(std::move(Object));
      continue;
    }
    Result.Units.insert(Result.Units.begin() + Object.UnitsBefore,
                        recordOf(*Unit));
    Built.UnitOrigins.insert(Built.UnitOrigins.begin() + Object.UnitsBefore,
                             Containers[Unit]);
    Built.StoodIn.push_back(Unit);
  }
}

} // namespace tia
