// The symbols of a record. Most commands need few of them by name, so they stay
// compressed until somebody looks.
#ifndef TIA_INDEXER_RECORD_SYMBOLTABLE_H
#define TIA_INDEXER_RECORD_SYMBOLTABLE_H

#include "indexer/record/Frame.h"
#include "indexer/record/Outline.h"
#include <memory>

namespace tia {

/// For each part of a record, before compression.
constexpr size_t MaxRecordSize = size_t{256} << 20;

class SymbolTable {
public:
  SymbolTable() = default;
  /// Should the frames prove to make no sense, each symbol reads as unhashable
  /// assembly, which selects every test of its program.
  SymbolTable(Frame Outlined, Frame Named, SymbolSummary Summary, Bounds Limits,
              BufferOwner Owner);

  size_t size() const;
  const Symbol *begin() const { return all().begin(); }
  const Symbol *end() const { return all().end(); }
  const Symbol &operator[](SymbolIndex Index) const { return all()[Index]; }
  std::vector<Symbol> &edit();

  /// Keeps nothing, unlike the above.
  std::vector<Symbol> decode() const;
  /// Decodes no names, and keeps nothing.
  Outline outline() const;
  SymbolSummary summary() const;
  /// Equal for tables with equal content.
  Hash identity() const;
  /// The two frames and the summary for the constructor.
  Expected<std::string> encode(SymbolSummary &Summary) const;

private:
  struct Packed;
  ArrayRef<Symbol> all() const;

  /// Null if the symbols are in Own.
  std::shared_ptr<Packed> Stored;
  std::vector<Symbol> Own;
};

} // namespace tia

#endif
