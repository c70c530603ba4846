// Makes the graphs of a build's programs, and keeps what they can share.
// Several threads may use it at once.
#ifndef TIA_SELECTOR_GRAPH_GRAPHS_H
#define TIA_SELECTOR_GRAPH_GRAPHS_H

#include "selector/graph/Escapes.h"
#include "selector/graph/Graph.h"
#include "selector/graph/LayerStore.h"
#include "support/OnceEach.h"

namespace tia {

enum class StartUpView : uint8_t {
  /// Every initialiser belongs to every test.
  Whole,
  /// See Initializers.h. It costs more, and differs only if start-up changed.
  Confined
};

/// The best view for comparing any state of Present with Present.
StartUpView finestView(const Program &Present);

/// Whether Other is a shared library that Host would get only by `dlopen`.
bool isModuleOf(const Program &Host, const Program &Other);

class Graphs {
public:
  /// Store may be null.
  explicit Graphs(Surroundings Around, LayerStore *Store = nullptr)
      : Around(std::move(Around)), Store(Store) {}

  /// Subject is in State, and is not a script. The graph points into both, and
  /// must not outlive this object.
  Graph of(const Program &Subject, const Snapshot &State, StartUpView View);
  /// The same for two states of a program, at little more than the cost of one.
  std::pair<Graph, Graph> of(const Program &Subject, const Snapshot &Now,
                             const Program &Old, const Snapshot &Before,
                             StartUpView View);

  /// Whether their graphs would be equal, judged without making them.
  bool haveSameCode(const Program &A, const Program &B);

  /// All that Subject may use, judged without making its graph.
  EscapeSet escapesOf(const Program &Subject);

  /// The keys about which two layers disagree.
  std::vector<Hash> differences(const Layer &Before, const Layer &Now);

  /// Leaves the layers of Subject's binaries in the store.
  void prepare(const Program &Subject);

  /// Frees the layers of a library, once no graph is left that has them.
  void release(StringRef Path);

  const Surroundings Around;

private:
  enum class IfBusy : uint8_t { Wait, Skip };
  struct KnownLayer {
    /// Held while the layer is made.
    std::mutex Mutex;
    /// An executable's goes with its last stack.
    std::weak_ptr<const Layer> Made;
  };

  Hash fingerprint(const Binary &Code, ExportView Exports);
  /// Null if another thread is making it, and Busy says not to wait.
  SharedLayer layer(const Binary &Code, ExportView Exports, IfBusy Busy);
  /// In link order.
  std::vector<SharedLayer> layersOf(const Program &Subject);
  ExportView exportsFor(const Program &Subject);

  LayerStore *Store;
  Stacks Shared;
  OnceEach<const Binary *, Hash> Fingerprints;
  OnceEach<const Binary *, EscapeSet> Escapes;
  /// By Layer::Fingerprint.
  OnceEach<std::pair<Hash, Hash>, std::vector<Hash>> Differences;
  /// For these two, by fingerprint and by path.
  std::mutex Mutex;
  std::map<Hash, KnownLayer> Layers;
  llvm::StringMap<std::vector<SharedLayer>> Libraries;
};

/// In ProgramLayers.cpp: adds tests, start-up and all else that depends on the
/// program as a whole.
void addProgramLayers(Graph &Code, const Program &Subject,
                      const Snapshot &State, const Settings &Config,
                      StartUpView View);

} // namespace tia

#endif
