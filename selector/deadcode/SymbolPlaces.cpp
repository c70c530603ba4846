#include "selector/deadcode/SymbolPlaces.h"

namespace tia::dead {

SymbolPlaces::SymbolPlaces(const UseGraph &G) : G(G), ByFile(G.Files.size()) {
  for (auto [Id, E] : llvm::enumerate(G.Entities))
    for (const Extent &Lines : E.Extents)
      ByFile[Lines.File].push_back({Lines, static_cast<VertexId>(Id)});
}

const SymbolPlaces::Candidates &SymbolPlaces::candidatesAt(uint32_t File,
                                                           uint32_t Line) {
  auto [Known, IsNew] = ByLine.try_emplace({File, Line}, Answers.size());
  if (!IsNew)
    return Answers[Known->second];
  Candidates &Found = Answers.emplace_back();
  uint32_t Smallest = UINT32_MAX;
  for (const auto &[Lines, Id] : ByFile[File]) {
    if (Line < Lines.FirstLine || Line > Lines.LastLine)
      continue;
    if (Lines.Line == Line)
      Found.Named.push_back(Id);
    uint32_t Size = Lines.LastLine - Lines.FirstLine;
    if (Size < Smallest)
      Found.Around.clear();
    Smallest = std::min(Smallest, Size);
    if (Size == Smallest)
      Found.Around.push_back(Id);
  }
  return Found;
}

static bool spells(StringRef Symbol, StringRef Word) {
  // The initialiser of `table` is recorded as `__cxx_global_var_init:table`.
  return Symbol == Word || Symbol.split(':').second == Word ||
         Symbol.contains((Twine(Word.size()) + Word).str());
}

SymbolPlaces::Match SymbolPlaces::find(StringRef Symbol, uint32_t File,
                                       uint32_t Line) {
  // One line can hold a class and its methods, and the name of each method
  // spells the class too.
  const Candidates &Here = candidatesAt(File, Line);
  Match Best{{}, true}, Second{{}, true};
  for (VertexId Id : Here.Named) {
    const MergedEntity &E = G.Entities[Id];
    if (E.Word == NoVertex)
      Second.Entities.push_back(Id);
    else if (spells(Symbol, G.Vertices[E.Word].Label))
      (E.Kind == EntityKind::Type ? Second : Best).Entities.push_back(Id);
  }
  if (!Best.Entities.empty())
    return Best;
  return Second.Entities.empty() ? Match{Here.Around, false} : Second;
}

} // namespace tia::dead
