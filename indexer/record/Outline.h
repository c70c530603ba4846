// A unit's symbols without their names: all that a graph is made from, in a
// form that decodes without allocating for each symbol.
#ifndef TIA_INDEXER_RECORD_OUTLINE_H
#define TIA_INDEXER_RECORD_OUTLINE_H

#include "indexer/record/Symbol.h"
#include "indexer/record/Traits.h"

namespace tia {

/// The first number of an encoded outline, and the second of a summary. It is
/// a fixed part of record format 2.
constexpr uint32_t OutlineMark = 1;

/// See Symbol for the fields' meaning.
struct SymbolOutline {
  /// The hash of the name, and what else the name tells.
  Hash Name = 0;
  Traits Named;
  SymbolKind Kind = SymbolKind::Function;
  Linkage Link = Linkage::Undefined;
  SideEffects Does = SideEffects::Unknown;
  bool Unhashable = false;
  bool HasSection = false;
  uint32_t File = 0;
  uint32_t Line = 0;
  Hash Body = 0;
  Hash AssertionLines = 0;
  Hash OtherLines = 0;
  ArrayRef<uint32_t> Edges, Paths, Tags, Slots;
};

/// How many things a record has that its symbols can refer to.
struct Bounds {
  uint32_t Symbols = 0;
  uint32_t Files = 0;
  uint32_t Paths = 0;
};

struct Outline {
  Outline() = default;
  Outline(Outline &&) = default;
  Outline &operator=(Outline &&) = default;

  std::vector<SymbolOutline> Symbols;
  /// What the symbols' lists point into.
  std::vector<uint32_t> Numbers;
};

/// What holds for any of a unit's symbols, so that most units are never opened.
struct SymbolSummary {
  bool has(Trait One) const { return AllTraits & static_cast<uint16_t>(One); }
  bool has(Escape Kind) const { return Escapes >> static_cast<int>(Kind) & 1; }

  uint32_t Count = 0;
  uint32_t AllTraits = 0;
  uint32_t Escapes = 0;
  bool Unhashable = false;
};

/// Also fills in Summary.
std::string encodeOutline(ArrayRef<Symbol> Symbols, SymbolSummary &Summary);
std::string encodeOutline(ArrayRef<Symbol> Symbols);
/// Nothing unless every index is within Limits.
std::optional<Outline> decodeOutline(StringRef Bytes, Bounds Limits);

} // namespace tia

#endif
