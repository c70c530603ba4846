#include "selector/snapshot/Unmatched.h"
#include "selector/graph/Subgraph.h"
#include "selector/graph/SymbolNames.h"

namespace tia {

std::vector<Note> unmatchedPatterns(const Settings &Config,
                                    const Snapshot &Current,
                                    const Layout &Places, Coverage Tests) {
  using llvm::any_of;
  std::vector<const Record *> Units = unitsOf(Current);
  auto MatchesFile = [&](const Glob &G) {
    auto Matches = [&](const auto &Item) {
      return Places.matches(G, Item.Path);
    };
    return any_of(Current.Files, Matches) || any_of(Current.Programs, Matches);
  };
  auto MatchesTest = [&](const Glob &G) {
    return Tests == Coverage::SomeTests ||
           any_of(Current.Programs, [&](const Program &P) {
             return any_of(
                 P.Tests, [&](const TestCase &T) { return G.matches(T.Name); });
           });
  };
  auto MatchesSymbol = [&](const Glob &G) {
    return any_of(Units, [&](const Record *Unit) {
      return any_of(Unit->Symbols, [&](const Symbol &S) {
        return S.Link != Linkage::Undefined && namesSymbol(G, S.Name);
      });
    });
  };

  std::vector<Note> Found;
  auto Check = [&](const Patterns &List, auto Matches, NoteKind Kind) {
    for (const Pattern &P : List)
      if (!Matches(P))
        Found.push_back({Kind, P.text(), "", SettingsFile.str(), P.Line});
  };
  Check(Config.Global, MatchesFile, NoteKind::MatchesNoFile);
  Check(Config.Ignore, MatchesFile, NoteKind::MatchesNoFile);
  Check(Config.AlwaysRun, MatchesTest, NoteKind::MatchesNoTest);
  for (const Dependency &Declared : Config.Depends) {
    Check(Declared.Tests, MatchesTest, NoteKind::MatchesNoTest);
    Check(Declared.Files, MatchesFile, NoteKind::MatchesNoFile);
  }
  Check(Config.CompositionRoots, MatchesSymbol, NoteKind::MatchesNoFunction);
  Check(Config.IgnoreSymbols, MatchesSymbol, NoteKind::MatchesNoSymbol);
  for (const Record *Unit : Units)
    for (const Marker &M : Unit->Markers)
      if (M.Kind == MarkerKind::File || M.Kind == MarkerKind::Glob)
        if (auto G = llvm::expectedToOptional(globOf(M)); G && !MatchesFile(*G))
          Found.push_back(noteAbout(NoteKind::MatchesNoFile, M, *Unit));

  std::ranges::sort(Found, {}, [](const Note &N) {
    return std::tie(N.File, N.Line, N.Subject);
  });
  return Found;
}

} // namespace tia
