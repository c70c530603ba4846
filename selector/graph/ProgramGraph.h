// What depends on what inside one program.
//
// A node is a name: it stands for all the definitions that the name has in the
// program. An edge is any mention. A few more nodes stand for what is not a
// symbol, such as start-up, a test, or the ability to open files.

#ifndef TIA_SELECTOR_GRAPH_PROGRAMGRAPH_H
#define TIA_SELECTOR_GRAPH_PROGRAMGRAPH_H

#include "selector/graph/LinkedGraph.h"
#include "selector/model/Settings.h"
#include "selector/model/Snapshot.h"

namespace tia {

enum class StartUpView : uint8_t {
  /// Every initialiser belongs to every test.
  Whole,
  /// See Initializers.h.
  Confined
};

/// The best view of Current, and of any state that is compared with it.
inline StartUpView finestView(const Program &Current) {
  return Current.StartsCleanly ? StartUpView::Confined : StartUpView::Whole;
}

/// Whether Other is a shared library that Host would get only by `dlopen`.
bool isModuleOf(const Program &Host, const Program &Other);

class ProgramGraph : public LinkedGraph {
public:
  /// Own and Libraries are the binaries of Subject, which is in State. The
  /// graph points into State and Config.
  ProgramGraph(const std::shared_ptr<const Subgraph> &Own,
               std::shared_ptr<const LinkedGraph> Libraries,
               const Program &Subject, const Snapshot &State,
               const Settings &Config, StartUpView View);

  NodeId escape(Escape Kind) const { return Escapes[static_cast<int>(Kind)]; }
  /// Adds to Seen, which has an entry for each node, all that From leads to.
  /// Gives the nodes that are new in it.
  std::vector<NodeId> mark(NodeId From, std::vector<bool> &Seen) const;
  /// Calls Visit with each symbol that the unit defines, and with its node.
  void forEachDefinition(
      const LinkedUnit &Unit,
      llvm::function_ref<void(SymbolIndex, const SymbolOutline &, NodeId)>
          Visit) const;

  /// In load order.
  std::vector<const LinkedUnit *> Units;

  NodeId StartUp = 0;
  NodeId WholeProgram = 0;
  /// Whatever reaches it may call every virtual method.
  NodeId EverySlot = 0;
  /// By the position in Program::Tests.
  std::vector<NodeId> Tests;
  std::map<NodeId, const Glob *> DeclaredFiles;
  std::vector<NodeId> CompositionRoots;

private:
  /// By Escape.
  std::vector<NodeId> Escapes;
};

} // namespace tia

#endif
