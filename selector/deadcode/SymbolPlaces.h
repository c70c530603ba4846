// Finds the entity that a symbol was generated from.
#ifndef TIA_SELECTOR_DEADCODE_SYMBOLPLACES_H
#define TIA_SELECTOR_DEADCODE_SYMBOLPLACES_H

#include "selector/deadcode/UseGraph.h"
#include <deque>

namespace tia::dead {

class SymbolPlaces {
public:
  explicit SymbolPlaces(const UseGraph &G);

  struct Match {
    llvm::SmallVector<VertexId, 2> Entities;
    /// False if the symbol only lies inside them, as a lambda does.
    bool IsExact = false;
  };
  Match find(StringRef Symbol, uint32_t File, uint32_t Line);

private:
  struct Place {
    Extent Lines;
    VertexId Entity = 0;
    /// One more than the position of the last earlier place that ends later.
    size_t Outer = 0;
  };
  /// The entities that are named on a line, and the smallest around it.
  struct Candidates {
    llvm::SmallVector<VertexId, 2> Named;
    llvm::SmallVector<VertexId, 2> Around;
  };
  const Candidates &candidatesAt(uint32_t File, uint32_t Line);

  const UseGraph &G;
  /// Each is sorted by first line.
  std::vector<std::vector<Place>> ByFile;
  /// Outside the table, which is mostly empty and moves as it grows.
  std::deque<Candidates> Answers;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, uint32_t> ByLine;
};

} // namespace tia::dead

#endif
