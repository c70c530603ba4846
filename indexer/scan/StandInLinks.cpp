#include "indexer/scan/StandInLinks.h"
#include "indexer/scan/Adapt.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

using llvm::sys::path::filename;

std::shared_ptr<const Record> StandInRecords::recordOf(const StandIn &Unit) {
  auto [Known, IsNew] = Adapted.try_emplace(&Unit);
  if (!IsNew)
    return Known->second;
  auto Found = llvm::expectedToOptional(Records.unitsIn({Unit.Read.Frame}));
  if (!Found || Found->size() != 1)
    return nullptr;
  auto Own = std::make_shared<Record>(*Found->front());
  // Large builds cannot afford both.
  Records.forget(Own->Key);
  addRealCommand(*Own, Unit.Step, All, Paths);
  // So that the unit counts as changed once the object catches up.
  if (!Unit.NewerInput.empty())
    Own->Options.emplace_back("an object older than its sources #" +
                              llvm::utohexstr(Unit.Object.Code.Content));
  if (AddsUnseenCode && !Unit.Read.Branches.File.empty())
    addUnseenCode(*Own, Unit, hashOfText(Unit, Paths), All, Paths);
  return Known->second = Own;
}

const StandIn *StandInRecords::find(const Member &Object, StringRef Container) {
  const StandIn *Found = All.find(Object, Container);
  return Found && recordOf(*Found) ? Found : nullptr;
}

std::vector<LinkInput> guessLinkInputs(StringRef Path, const LinkedFile &File,
                                       const StandIns &All) {
  std::vector<LinkInput> Inputs;
  llvm::StringSet<> Defined;
  Defined.insert(File.StrongDefines.begin(), File.StrongDefines.end());
  std::multimap<StringRef, const StandIn *> ByName;
  int64_t Linked = modified(Path);
  for (const StandIn &Unit : All.all())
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
        Inputs.push_back({Unit->Step.Object});
  }
  return Inputs;
}

void sortByInitializers(std::vector<const StandIn *> &Units,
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

} // namespace tia
