// The encoding is two lists (Fields.h): all the hashes, which do not compress,
// and all the other numbers, which do. Both go symbol by symbol.
#include "indexer/record/Outline.h"
#include "indexer/record/Fields.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {
namespace {

/// The parts of a definition's first number. Its linkage takes the low bits.
enum Packing : uint16_t {
  KindShift = 3,
  EffectsShift = 6,
  IsUnhashable = 1 << 8,
  HasOwnSection = 1 << 9,
  HasAssertionLines = 1 << 10,
  HasOtherLines = 1 << 11,
  HasMoreLists = 1 << 12
};

/// Gives zeros once its list is used up.
template <class T> class Cursor {
public:
  explicit Cursor(ArrayRef<T> All) : Rest(All) {}
  ArrayRef<T> take(size_t Count) {
    IsShort |= Count > Rest.size();
    ArrayRef<T> Taken = Rest.take_front(Count);
    Rest = Rest.drop_front(Taken.size());
    return Taken;
  }
  T next() {
    ArrayRef<T> One = take(1);
    return One.empty() ? 0 : One[0];
  }
  bool endedExactly() const { return !IsShort && Rest.empty(); }

private:
  ArrayRef<T> Rest;
  bool IsShort = false;
};

bool allBelow(ArrayRef<uint32_t> Indices, uint32_t Limit) {
  return llvm::all_of(Indices, [&](uint32_t I) { return I < Limit; });
}

} // namespace

std::string encodeOutline(ArrayRef<Symbol> Symbols) {
  SymbolSummary Unused;
  return encodeOutline(Symbols, Unused);
}

std::string encodeOutline(ArrayRef<Symbol> Symbols, SymbolSummary &Summary) {
  Summary = {static_cast<uint32_t>(Symbols.size())};
  std::vector<Hash> Hashes;
  std::vector<uint32_t> Numbers;
  auto AddList = [&](const std::vector<uint32_t> &List) {
    Numbers.push_back(List.size());
    llvm::append_range(Numbers, List);
  };
  for (const Symbol &S : Symbols) {
    Hashes.push_back(hashOf(S.Name));
    Traits Named = traitsOf(S.Name);
    Numbers.push_back(Named.Bits);
    Summary.AllTraits |= Named.Bits;
    Summary.Unhashable |= S.Unhashable;
    if (std::optional<Escape> Kind = Named.escape())
      Summary.Escapes |= 1 << static_cast<int>(*Kind);
    auto Flags = static_cast<uint32_t>(S.Link);
    if (S.Link == Linkage::Undefined) {
      Numbers.push_back(Flags);
      continue;
    }
    Flags |= static_cast<uint32_t>(S.Kind) << KindShift |
             static_cast<uint32_t>(S.Does) << EffectsShift;
    bool HasLists = !S.Paths.empty() || !S.Tags.empty() || !S.Slots.empty();
    Flags |= (S.Unhashable ? IsUnhashable : 0) |
             (S.Section.empty() ? 0 : HasOwnSection) |
             (S.AssertionLines ? HasAssertionLines : 0) |
             (S.OtherLines ? HasOtherLines : 0) | (HasLists ? HasMoreLists : 0);
    Numbers.insert(Numbers.end(), {Flags, S.File, S.Line});
    Hashes.push_back(S.Body);
    for (Hash Lines : {S.AssertionLines, S.OtherLines})
      if (Lines)
        Hashes.push_back(Lines);
    AddList(S.Edges);
    if (HasLists)
      for (const auto *List : {&S.Paths, &S.Tags, &S.Slots})
        AddList(*List);
  }
  FieldWriter Out;
  Out(OutlineMark, Hashes, Numbers);
  return std::move(Out.Bytes);
}

std::optional<Outline> decodeOutline(StringRef Bytes, Bounds Limits) {
  Outline Result;
  std::vector<Hash> AllHashes;
  FieldReader In(Bytes);
  uint32_t Mark = 0;
  In(Mark, AllHashes, Result.Numbers);
  if (!In.succeeded() || Mark != OutlineMark ||
      AllHashes.size() < Limits.Symbols)
    return std::nullopt;
  Cursor<Hash> Hashes(AllHashes);
  Cursor<uint32_t> Numbers(Result.Numbers);
  Result.Symbols.resize(Limits.Symbols);
  for (SymbolOutline &S : Result.Symbols) {
    S.Name = Hashes.next();
    S.Named.Bits = Numbers.next();
    uint32_t Flags = Numbers.next();
    S.Link = static_cast<Linkage>(Flags & 7);
    if (S.Link == Linkage::Undefined)
      continue;
    S.Kind = static_cast<SymbolKind>(Flags >> KindShift & 7);
    S.Does = static_cast<SideEffects>(Flags >> EffectsShift & 3);
    S.Unhashable = Flags & IsUnhashable;
    S.HasSection = Flags & HasOwnSection;
    S.File = Numbers.next();
    S.Line = Numbers.next();
    S.Body = Hashes.next();
    S.AssertionLines = Flags & HasAssertionLines ? Hashes.next() : 0;
    S.OtherLines = Flags & HasOtherLines ? Hashes.next() : 0;
    S.Edges = Numbers.take(Numbers.next());
    if (Flags & HasMoreLists)
      for (auto *List : {&S.Paths, &S.Tags, &S.Slots})
        *List = Numbers.take(Numbers.next());
    if (S.Link > Linkage::Last || S.Kind > SymbolKind::Last ||
        S.File >= Limits.Files || !allBelow(S.Edges, Limits.Symbols) ||
        !allBelow(S.Paths, Limits.Paths) ||
        (!S.Tags.empty() && S.Tags.size() != S.Edges.size()))
      return std::nullopt;
  }
  if (!Hashes.endedExactly() || !Numbers.endedExactly())
    return std::nullopt;
  return Result;
}

} // namespace tia
