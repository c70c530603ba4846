// One function or variable of a unit.
#ifndef TIA_INDEXER_RECORD_SYMBOL_H
#define TIA_INDEXER_RECORD_SYMBOL_H

#include "support/Basics.h"

namespace tia {

/// An index into Record::Symbols.
using SymbolIndex = uint32_t;

enum class SymbolKind : uint8_t {
  Function,
  Variable,
  Constant,
  Alias,
  /// All the file-scope assembly of the unit.
  Assembly,
  Last = Assembly
};

enum class Linkage : uint8_t {
  /// Only mentioned here.
  Undefined,
  /// Visible in this unit alone.
  Local,
  Strong,
  /// Another definition may replace it.
  Weak,
  /// One of many copies that the language requires to be equivalent.
  Inline,
  Last = Inline
};

/// A position in a vtable, with a digest of the method's signature.
using SlotCode = uint32_t;
constexpr unsigned SignatureBits = 12;
/// Signature 0 stands for every signature.
constexpr SlotCode slotCode(uint32_t Position, uint32_t Signature) {
  return (Position + 1) << SignatureBits | Signature;
}
constexpr SlotCode withAnySignature(SlotCode Slot) {
  return Slot >> SignatureBits << SignatureBits;
}
constexpr SlotCode AnySlot = 0;

/// What an edge means: one of these, or the SlotCode of a vtable's entry that
/// only recorded code can call.
using EdgeTag = uint32_t;
constexpr EdgeTag PlainEdge = 0;
/// A function's address is taken, and the function is not called.
constexpr EdgeTag AddressEdge = 1;

/// What a definition does beyond its edges.
enum class SideEffects : uint8_t {
  /// Nobody has seen its code. It may call any slot, and have any effect.
  Unknown,
  Plain,
  CallsPointer,
  /// It holds assembly, or something else with effects that no edge shows.
  Opaque,
  Last = Opaque
};

struct Symbol {
  /// Mangled. Compiler-numbered parts of local names are replaced.
  std::string Name;
  SymbolKind Kind = SymbolKind::Function;
  Linkage Link = Linkage::Undefined;
  /// Everything but line numbers and Paths.
  Hash Body = 0;
  /// Line numbers given to `assert`, sanitizers and test frameworks.
  Hash AssertionLines = 0;
  Hash OtherLines = 0;
  /// The hasher met something that it does not know, so Body proves nothing.
  bool Unhashable = false;
  /// An index into Record::Files. It means nothing while Line is 0.
  uint32_t File = 0;
  uint32_t Line = 0;
  /// Empty unless the source names one.
  std::string Section;
  std::vector<SymbolIndex> Edges;
  /// Indices into Record::Paths, in order of use.
  std::vector<uint32_t> Paths;
  SideEffects Does = SideEffects::Unknown;
  /// One for each edge, or none if all are plain.
  std::vector<EdgeTag> Tags;
  /// Those that it calls, or makes a member pointer to.
  std::vector<SlotCode> Slots;
};

} // namespace tia

#endif
