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

std::shared_ptr<const LinkedGraph> GraphCache::link(const Subgraphs &Loaded) {
  // Enough for both snapshots, while the threads move on to other libraries.
  constexpr size_t MostKept = 4;
  std::unique_lock Lock(RecentMutex);
  auto Known = llvm::find_if(
      Recent, [&](const auto &Each) { return Each->Key == Loaded; });
  std::shared_ptr<LinkedLibraries> Own =
      Known == Recent.end() ? Recent.emplace_back(new LinkedLibraries{Loaded})
                            : *Known;
  if (Recent.size() > MostKept)
    Recent.pop_front();
  Lock.unlock();
  std::call_once(Own->IsLinked, [&] { Own->Content.emplace(Loaded); });
  return {Own, &*Own->Content};
}

ProgramGraph GraphCache::graphOf(const Program &Subject, const Snapshot &State,
                                 StartUpView View) {
  bool HasExports = escapesOf(Subject).has(Escape::Exports);
  Subgraphs Binaries;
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
  return {Binaries.front(), link({Binaries.begin() + 1, Binaries.end()}),
          Subject,          State,
          Config,           View};
}

} // namespace tia
