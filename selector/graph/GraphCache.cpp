#include "selector/graph/GraphCache.h"
#include "selector/graph/BinaryGraph.h"
#include <numeric>

namespace tia {

Hash GraphCache::keyOf(const Binary &Code, bool HasExports) {
  Hash Own = Keys.get(&Code, [&] { return hashOfCode(Code); });
  return HasExports ? combine(Own, std::accumulate(Code.Exports.begin(),
                                                   Code.Exports.end(), Hash{0}))
                    : Own;
}

EscapeSet GraphCache::escapesOf(const Program &Subject) {
  EscapeSet All;
  for (const auto &B : Subject.Binaries)
    All.Bits |= Escapes.get(B.get(), [&] { return possibleEscapes(*B); }).Bits;
  return All;
}

bool GraphCache::haveSameCode(const Program &A, const Program &B) {
  bool HasExports = escapesOf(B).has(Escape::Exports);
  return A.Framework == B.Framework &&
         llvm::equal(A.Binaries, B.Binaries, [&](const auto &X, const auto &Y) {
           return keyOf(*X, HasExports) == keyOf(*Y, HasExports);
         });
}

static Strings declaredBinariesIn(const Binary &Code, const Snapshot &State,
                                  const Layout &Places) {
  Strings Arguments;
  for (const auto &Unit : Code.Units)
    for (const Marker &Declared : Unit->Markers)
      if (Declared.Kind == MarkerKind::File ||
          Declared.Kind == MarkerKind::Glob)
        if (auto Files = llvm::expectedToOptional(globOf(Declared));
            Files && Places.matchesBinary(*Files, State))
          Arguments.push_back(Declared.Argument);
  return Arguments;
}

ProgramGraph GraphCache::graphOf(const Program &Subject, const Snapshot &State,
                                 StartUpView View) {
  bool HasExports = escapesOf(Subject).has(Escape::Exports);
  std::vector<std::shared_ptr<const Subgraph>> Binaries;
  for (const auto &B : Subject.Binaries) {
    BinaryContext Context{HasExports, declaredBinariesIn(*B, State, Places)};
    auto Make = [&] { return subgraphOf(*B, Context, Config); };
    Binaries.push_back(
        B->Kind == BinaryKind::SharedLibrary
            ? Libraries.get(combine(keyOf(*B, HasExports),
                                    hashOf(Context.DeclaredBinaries)),
                            Make)
            : Make());
  }
  return {Binaries, Subject, State, Config, View};
}

} // namespace tia
