#include "indexer/record/SymbolTable.h"
#include "indexer/record/Fields.h"
#include "llvm/ADT/STLExtras.h"
#include <mutex>

namespace tia {

/// Each name, followed by that of its section if it has one.
static std::string encodeNames(ArrayRef<Symbol> Symbols) {
  FieldWriter Out;
  for (const Symbol &S : Symbols) {
    Out(S.Name);
    if (S.Link != Linkage::Undefined && !S.Section.empty())
      Out(S.Section);
  }
  return std::move(Out.Bytes);
}

struct SymbolTable::Packed {
  std::optional<Outline> outline() const {
    auto Bytes = llvm::expectedToOptional(unpackFrame(Outlined, MaxRecordSize));
    return Bytes ? decodeOutline(*Bytes, Limits) : std::nullopt;
  }

  std::vector<Symbol> damaged() const {
    return std::vector<Symbol>(Limits.Symbols, {.Name = "a damaged record",
                                                .Kind = SymbolKind::Assembly,
                                                .Link = Linkage::Local,
                                                .Unhashable = true});
  }

  std::vector<Symbol> unpack() const {
    std::optional<Outline> Shape = outline();
    auto Names = llvm::expectedToOptional(unpackFrame(Named, MaxRecordSize));
    if (!Shape || !Names)
      return damaged();
    FieldReader In(*Names);
    std::vector<Symbol> Symbols;
    Symbols.reserve(Limits.Symbols);
    for (const SymbolOutline &S : Shape->Symbols) {
      Symbols.push_back({"", S.Kind, S.Link, S.Body, S.AssertionLines,
                         S.OtherLines, S.Unhashable, S.File, S.Line, "",
                         S.Edges.vec(), S.Paths.vec(), S.Does, S.Tags.vec(),
                         S.Slots.vec()});
      In(Symbols.back().Name);
      if (S.HasSection)
        In(Symbols.back().Section);
    }
    return In.succeeded() ? std::move(Symbols) : damaged();
  }

  Frame Outlined, Named;
  SymbolSummary Summary;
  Bounds Limits;
  BufferOwner Owner;
  std::once_flag IsUnpacked;
  std::vector<Symbol> Kept;
};

SymbolTable::SymbolTable(Frame Outlined, Frame Named, SymbolSummary Summary,
                         Bounds Limits, BufferOwner Owner)
    : Stored(new Packed{Outlined, Named, Summary, Limits, std::move(Owner)}) {}

size_t SymbolTable::size() const {
  return Stored ? Stored->Limits.Symbols : Own.size();
}

ArrayRef<Symbol> SymbolTable::all() const {
  if (!Stored)
    return Own;
  std::call_once(Stored->IsUnpacked, [&] { Stored->Kept = Stored->unpack(); });
  return Stored->Kept;
}

std::vector<Symbol> SymbolTable::decode() const {
  return Stored ? Stored->unpack() : Own;
}

std::vector<Symbol> &SymbolTable::edit() {
  if (Stored)
    Own = decode();
  Stored.reset();
  return Own;
}

Outline SymbolTable::outline() const {
  if (std::optional<Outline> Ready = Stored ? Stored->outline() : std::nullopt)
    return std::move(*Ready);
  return *decodeOutline(encodeOutline(all()),
                        {static_cast<uint32_t>(size()), ~0U, ~0U});
}

SymbolSummary SymbolTable::summary() const {
  if (Stored)
    return Stored->Summary;
  SymbolSummary Summary;
  encodeOutline(all(), Summary);
  return Summary;
}

Hash SymbolTable::identity() const {
  return Stored ? combine(Stored->Outlined.Key, Stored->Named.Key)
                : combine(hashOf(encodeOutline(Own)), hashOf(encodeNames(Own)));
}

Expected<std::string> SymbolTable::encode(SymbolSummary &Summary) const {
  if (Stored) {
    Summary = Stored->Summary;
    return (Stored->Outlined.Bytes + Stored->Named.Bytes).str();
  }
  std::string Outlined = encodeOutline(Own, Summary), Named = encodeNames(Own);
  if (std::max(Outlined.size(), Named.size()) > MaxRecordSize)
    return overLimit(MaxRecordSize);
  return packFrame("TIAO", 1, Outlined) + packFrame("TIAN", 1, Named);
}

} // namespace tia
