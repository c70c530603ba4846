// Makes the graphs of programs. The subgraph of a shared library is made once,
// for all the programs and snapshots that hold the same code. Programs
// that load the same libraries and follow each other also share their linking.
#ifndef TIA_SELECTOR_GRAPH_GRAPHCACHE_H
#define TIA_SELECTOR_GRAPH_GRAPHCACHE_H

#include "selector/graph/Escapes.h"
#include "selector/graph/ProgramGraph.h"
#include "selector/model/Layout.h"
#include "support/OnceEach.h"

namespace tia {

/// Several threads may use it at once. Each snapshot must outlive it.
class GraphCache {
public:
  GraphCache(const Settings &Config, const Layout &Places)
      : Config(Config), Places(Places) {}

  /// Subject is in State, and is not a script.
  ProgramGraph graphOf(const Program &Subject, const Snapshot &State,
                       StartUpView View);

  // These need no graph.
  bool haveSameCode(const Binary &A, const Binary &B) {
    return keyOf(A, false) == keyOf(B, false);
  }
  bool haveSameCode(const Program &A, const Program &B);
  /// All that Subject may use, apart from Escape::Files.
  EscapeSet escapesOf(const Program &Subject);

  const Settings &Config;
  const Layout &Places;

private:
  using Subgraphs = std::vector<std::shared_ptr<const Subgraph>>;
  struct LinkedLibraries {
    Subgraphs Key;
    std::once_flag IsLinked;
    std::optional<LinkedGraph> Content;
  };

  Hash keyOf(const Binary &Code, bool HasExports);
  std::shared_ptr<const LinkedGraph> link(const Subgraphs &Loaded);

  OnceEach<const Binary *, Hash> Keys;
  OnceEach<const Binary *, EscapeSet> Escapes;
  OnceEach<Hash, std::shared_ptr<const Subgraph>> Libraries;
  std::mutex RecentMutex;
  /// The newest last.
  std::deque<std::shared_ptr<LinkedLibraries>> Recent;
};

} // namespace tia

#endif
