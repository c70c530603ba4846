// The units of a build in the index, with their symbols and edges. Users read
// them through the views that docs/sql.md describes.
#ifndef TIA_INDEXER_STORE_UNITS_H
#define TIA_INDEXER_STORE_UNITS_H

#include "indexer/record/Symbol.h"
#include "indexer/store/Index.h"

namespace tia {

struct IndexedUnit {
  /// The object file, or else a binary that holds the unit. Both are canonical.
  std::string Object;
  /// Empty for an object without a record, which is noted so as to be read
  /// once.
  std::string Source;
  /// Of the record.
  Hash Key = 0;
  /// What stampOfObject said when the object held the record. 0 for a binary.
  Hash Stamp = 0;
  /// The compiler's working directory, and then the words of its command. Empty
  /// unless the plugin saw this very file being made.
  Strings Command;
};

/// Differs once the file is written again. 0 unless it is a regular file.
Hash stampOfObject(StringRef Path);

/// All that takes time to work out, so that it is done outside the lock.
struct UnitRows {
  UnitRows() = default;
  /// PathOf takes an index into Record::Files.
  UnitRows(IndexedUnit Unit, std::vector<Symbol> Symbols,
           llvm::function_ref<std::string(uint32_t)> PathOf);

  IndexedUnit Unit;
  std::vector<Symbol> Symbols;
  /// For each symbol, the readable name, or empty where that is not kept.
  Strings Names;
  /// Empty for a file that defines no symbol.
  Strings Files;
};

enum class Commands : uint8_t { Read, Skip };
Expected<std::vector<IndexedUnit>> readUnits(Index &From, Commands Wanted);
Expected<size_t> countRecords(Index &In);

// Call these in a transaction.
/// Replaces what the object file held, or what the binary held of this source.
Error putUnit(Index &Into, const UnitRows &Rows);
Error removeUnit(Index &From, const IndexedUnit &Unit);
/// For an object that was replaced by one with the same record. Its command is
/// no longer known.
Error restampUnit(Index &In, const IndexedUnit &Unit);

} // namespace tia

#endif
