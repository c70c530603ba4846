// Makes the graphs of a build's programs, and keeps what they can share.
#ifndef TIA_SELECTOR_GRAPH_GRAPHS_H
#define TIA_SELECTOR_GRAPH_GRAPHS_H

#include "selector/graph/BinaryLayer.h"
#include "selector/graph/Escapes.h"
#include "selector/graph/Graph.h"
#include "selector/snapshot/Snapshot.h"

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
  explicit Graphs(Surroundings Around) : Around(std::move(Around)) {}

  /// Subject is in State, and is not a script. The graph points into both, and
  /// must not outlive this object.
  Graph of(const Program &Subject, const Snapshot &State, StartUpView View);

  /// Whether their graphs would be equal, judged without making them.
  bool haveSameCode(const Program &A, const Program &B);

  /// All that Subject may use, judged without making its graph.
  EscapeSet escapesOf(const Program &Subject);

  /// The numbers of the keys about which two binaries' layers disagree.
  ArrayRef<uint32_t> differences(const Layer &Before, const Layer &Now);

  const Surroundings Around;

private:
  Hash fingerprint(const Binary &Code, ExportView Exports);
  SharedLayer layer(const Binary &Code, ExportView Exports);
  ExportView exportsFor(const Program &Subject);

  Stacks Shared;
  llvm::DenseMap<const Binary *, Hash> Fingerprints;
  llvm::DenseMap<const Binary *, EscapeSet> Escapes;
  /// By fingerprint. An executable's goes with its last stack.
  std::map<Hash, std::weak_ptr<const Layer>> Layers;
  std::vector<SharedLayer> Libraries;
  /// By Layer::Fingerprint.
  std::map<std::pair<Hash, Hash>, std::vector<uint32_t>> Differences;
};

/// In ProgramLayers.cpp: adds tests, start-up and all else that depends on the
/// program as a whole.
void addProgramLayers(Graph &Code, const Program &Subject,
                      const Snapshot &State, const Settings &Config,
                      StartUpView View);

} // namespace tia

#endif
