#include "selector/snapshot/Unmatched.h"
#include "selector/graph/Layer.h"
#include "selector/graph/SymbolNames.h"
#include <set>

namespace tia {

Strings unmatchedPatterns(const Settings &Config, const Snapshot &Now,
                          const Layout &Places, Coverage Tests) {
  using llvm::any_of;
  std::vector<const Record *> Units = unitsOf(Now);
  auto MatchesFile = [&](const Glob &G) {
    auto Matches = [&](const auto &Item) {
      return Places.matches(G, Item.Path);
    };
    return any_of(Now.Files, Matches) || any_of(Now.Programs, Matches);
  };
  auto MatchesTest = [&](const Glob &G) {
    return Tests == Coverage::SomeTests ||
           any_of(Now.Programs, [&](const Program &P) {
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

  std::set<std::tuple<std::string, unsigned, std::string>> Found;
  auto Check = [&](const Patterns &List, auto Matches, StringRef Thing) {
    for (const Pattern &P : List)
      if (!Matches(P))
        Found.emplace(SettingsFile, P.Line,
                      "`" + P.text() + "` matches no " + Thing.str());
  };
  Check(Config.Global, MatchesFile, "file");
  Check(Config.Ignore, MatchesFile, "file");
  Check(Config.AlwaysRun, MatchesTest, "test");
  for (const Dependency &Declared : Config.Depends) {
    Check(Declared.Tests, MatchesTest, "test");
    Check(Declared.Files, MatchesFile, "file");
  }
  Check(Config.CompositionRoots, MatchesSymbol, "function");
  Check(Config.IgnoreSymbols, MatchesSymbol, "symbol");
  for (const Record *Unit : Units)
    for (const Marker &M : Unit->Markers) {
      if (M.Kind != MarkerKind::File && M.Kind != MarkerKind::Glob)
        continue;
      const Symbol &S = Unit->Symbols[M.Symbol];
      if (auto G = llvm::expectedToOptional(globOf(M)); G && !MatchesFile(*G))
        Found.emplace(Unit->Files[S.File].Path, S.Line,
                      "`" + M.Argument + "` matches no file");
    }

  Strings Warnings;
  for (const auto &[File, Line, Text] : Found)
    Warnings.push_back(
        (File + ":" + Twine(Line) + ": warning: " + Text + ".").str());
  return Warnings;
}

} // namespace tia
