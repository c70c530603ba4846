#include "selector/deadcode/SymbolPlaces.h"

namespace tia::dead {

SymbolPlaces::SymbolPlaces(const UseGraph &G) : G(G), ByFile(G.Files.size()) {
  for (auto [Id, E] : llvm::enumerate(G.Entities))
    for (const Extent &Lines : E.Extents)
      ByFile[Lines.File].push_back({Lines, static_cast<VertexId>(Id)});
  for (std::vector<Place> &Places : ByFile) {
    std::ranges::sort(Places, {},
                      [](const Place &Own) { return Own.Lines.FirstLine; });
    for (auto [Position, Own] : llvm::enumerate(Places))
      for (Own.Outer = Position;
           Own.Outer &&
           Places[Own.Outer - 1].Lines.LastLine <= Own.Lines.LastLine;)
        Own.Outer = Places[Own.Outer - 1].Outer;
  }
}

const SymbolPlaces::Candidates &SymbolPlaces::candidatesAt(uint32_t File,
                                                           uint32_t Line) {
  auto [Known, IsNew] = ByLine.try_emplace({File, Line}, Answers.size());
  if (!IsNew)
    return Answers[Known->second];
  Candidates &Found = Answers.emplace_back();
  uint32_t Smallest = UINT32_MAX;
  const std::vector<Place> &Places = ByFile[File];
  size_t Rest = llvm::partition_point(Places,
                                      [&](const Place &Own) {
                                        return Own.Lines.FirstLine <= Line;
                                      }) -
                Places.begin();
  while (Rest > 0) {
    const auto &[Lines, Id, Outer] = Places[--Rest];
    if (Lines.LastLine < Line) {
      Rest = Outer;
      continue;
    }
    if (Lines.Line == Line)
      Found.Named.push_back(Id);
    uint32_t Size = Lines.LastLine - Lines.FirstLine;
    if (Size < Smallest)
      Found.Around.clear();
    Smallest = std::min(Smallest, Size);
    if (Size == Smallest)
      Found.Around.push_back(Id);
  }
  llvm::sort(Found.Named);
  llvm::sort(Found.Around);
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
