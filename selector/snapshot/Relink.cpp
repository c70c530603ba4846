#include "selector/snapshot/Relink.h"
#include "llvm/ADT/DenseSet.h"
#include <map>

namespace tia {
namespace {

using Side = std::shared_ptr<const Record> PartChange::*;

enum class NameUse : uint8_t { Defined, Needed };

std::vector<StringRef> namesOfPart(const PartChange &Change, Side When,
                                   NameUse Use) {
  std::vector<StringRef> Names;
  if (const Member *Object = Change.Part.Foreign)
    llvm::append_range(Names, Use == NameUse::Defined ? Object->Code.Defines
                                                      : Object->Code.Imports);
  else if (const Record *Unit = (Change.*When).get())
    for (const Symbol &S : Unit->Symbols)
      if (S.Link != Linkage::Local &&
          (S.Link == Linkage::Undefined) == (Use == NameUse::Needed))
        Names.emplace_back(S.Name);
  return Names;
}

/// Only an estimate. It is used for the difference between both sides alone.
std::vector<bool> takenParts(ArrayRef<PartChange> Parts, Side When) {
  std::vector<bool> IsTaken(Parts.size());
  llvm::DenseSet<StringRef> Defined;
  std::vector<StringRef> Needed;
  auto Take = [&](size_t I) {
    IsTaken[I] = true;
    for (StringRef Name : namesOfPart(Parts[I], When, NameUse::Defined))
      Defined.insert(Name);
    llvm::append_range(Needed, namesOfPart(Parts[I], When, NameUse::Needed));
  };
  llvm::DenseMap<StringRef, size_t> Providers;
  for (size_t I = 0; I < Parts.size(); ++I)
    if (!Parts[I].Part.IsLazy)
      Take(I);
    else
      for (StringRef Name : namesOfPart(Parts[I], When, NameUse::Defined))
        Providers.try_emplace(Name, I);
  // NOLINTNEXTLINE(modernize-loop-convert): Needed grows.
  for (size_t Next = 0; Next < Needed.size(); ++Next)
    if (auto Provider = Providers.find(Needed[Next]);
        Provider != Providers.end() && !Defined.contains(Needed[Next]))
      Take(Provider->second);
  return IsTaken;
}

/// Takes the null entries out of Units.
void closeGaps(Binary &B) {
  for (ForeignObject &Object : B.Foreign)
    Object.UnitsBefore -=
        llvm::count(ArrayRef(B.Units).take_front(Object.UnitsBefore), nullptr);
  llvm::erase(B.Units, nullptr);
}

} // namespace

Relinked relink(const Binary &Linked, ArrayRef<PartChange> Parts,
                const Workspace &Paths) {
  Relinked Result{Linked, Linked};
  Binary &Old = Result.Base;
  std::vector<bool> IsTaken = takenParts(Parts, &PartChange::Current),
                    WasTaken = takenParts(Parts, &PartChange::Base);
  // Two objects with equal records have one in common.
  std::multimap<const Record *, size_t> Positions;
  for (auto [Position, Unit] : llvm::enumerate(Linked.Units))
    Positions.emplace(Unit.get(), Position);

  for (size_t I = 0; I < Parts.size(); ++I) {
    const PartChange &Change = Parts[I];
    bool Came = IsTaken[I] && !WasTaken[I], Went = WasTaken[I] && !IsTaken[I];
    if (const Member *Object = Change.Part.Foreign) {
      if (!Came && !Went)
        continue;
      ForeignObject Code =
          foreignMember(*Object, Paths.portable(Change.Part.Container));
      auto Present = llvm::find_if(Old.Foreign, [&](const ForeignObject &F) {
        return F.Name == Code.Name;
      });
      if (Came && Present != Old.Foreign.end()) {
        Old.Foreign.erase(Present);
      } else if (Went && Present == Old.Foreign.end()) {
        Code.UnitsBefore = Linked.Units.size();
        Old.Foreign.push_back(std::move(Code));
      }
    } else if (auto At = Positions.lower_bound(Change.Part.Unit.get());
               At != Positions.end() && At->first == Change.Part.Unit.get()) {
      Result.Current.Units[At->second] = Change.Current;
      Old.Units[At->second] = Came ? nullptr : Change.Base;
      Positions.erase(At);
    } else if (Change.Base && (Went || (WasTaken[I] && !Change.Current))) {
      Old.Units.push_back(Change.Base);
    }
  }
  closeGaps(Old);

  // dlsym may have found what is now gone.
  if (Linked.Kind == BinaryKind::SharedLibrary ||
      llvm::is_contained(Linked.Exports, hashOf("main"))) {
    llvm::DenseSet<StringRef> Known;
    for (const auto &Unit : Result.Current.Units)
      for (const Symbol &S : Unit->Symbols)
        if (S.Link != Linkage::Undefined)
          Known.insert(S.Name);
    for (const auto &Unit : Old.Units)
      for (const Symbol &S : Unit->Symbols)
        if ((S.Link == Linkage::Strong || S.Link == Linkage::Weak) &&
            Known.insert(S.Name).second)
          Old.Exports.push_back(hashOf(S.Name));
  }
  return Result;
}

} // namespace tia
