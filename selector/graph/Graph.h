// What depends on what inside one program.
//
// A node is a name: it stands for all the definitions that the name has in the
// program. An edge is any mention. A few more nodes stand for what is not a
// symbol, such as start-up, a test, or the ability to open files.
#ifndef TIA_SELECTOR_GRAPH_GRAPH_H
#define TIA_SELECTOR_GRAPH_GRAPH_H

#include "selector/graph/Escapes.h"
#include "selector/settings/Settings.h"
#include "selector/snapshot/Snapshot.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include <deque>
#include <functional>

namespace tia {

using NodeId = uint32_t;

enum class NodeKind : uint8_t {
  Symbol,
  /// An object or library without a record.
  Foreign,
  /// How one binary was linked.
  Link,
  StartUp,
  /// Start-up, every test's registration and a library's interface.
  WholeProgram,
  Test,
  Escape,
  /// A marker or a `depends:` pattern.
  Declaration
};

struct Node {
  NodeKind Kind = NodeKind::Symbol;
  bool IsLocal = false;
  bool IsMentioned = false;
  bool Unhashable = false;
  bool ForeignDefines = false;
  bool IsCompositionRoot = false;
  /// The same in each graph that has this node.
  Hash Key = 0;
  /// Points into the program, the settings or Graph::Texts.
  StringRef Name;
  /// Its definitions in link order, inline copies aside. 0 if there are none.
  Hash Definitions = 0;
  /// The distinct inline copies. The linker keeps the first.
  llvm::SmallVector<Hash, 1> Copies;
  /// The first recorded definition, if any.
  const Symbol *Definition = nullptr;
  const Record *Unit = nullptr;
  llvm::SmallVector<NodeId, 4> Edges;
};

struct Graph {
  struct UnitNodes {
    /// Tells apart two compiles of one file.
    Hash Key = 0;
    const Record *Unit = nullptr;
    /// By SymbolIndex.
    std::vector<NodeId> Nodes;
  };

  std::vector<Node> Nodes;
  llvm::DenseMap<Hash, NodeId> ByKey;
  std::vector<UnitNodes> Units;
  NodeId StartUp = 0;
  NodeId WholeProgram = 0;
  /// By the position in Program::Binaries.
  std::vector<NodeId> Links;
  /// By the position in Program::Tests.
  std::vector<NodeId> Tests;
  /// By Escape.
  std::vector<NodeId> Escapes;
  /// The declarations that are about files.
  std::vector<std::pair<NodeId, Glob>> FileDeclarations;
  /// Markers that are malformed or name nothing.
  Strings Warnings;
  /// Owns the names that occur nowhere else.
  std::deque<std::string> Texts;

  const Node *find(Hash Key) const {
    auto Found = ByKey.find(Key);
    return Found == ByKey.end() ? nullptr : &Nodes[Found->second];
  }
  NodeId escape(Escape Kind) const { return Escapes[static_cast<int>(Kind)]; }
};

/// The rest of the build, as far as a program's graph depends on it.
struct Surroundings {
  const Settings &Config;
  const Snapshot &State;
  /// Whether a declaration matches a binary of the build.
  std::function<bool(const Glob &)> NamesBinary;
};

/// Subject is not a script. The graph points into it and into the settings.
Graph buildGraph(const Program &Subject, const Surroundings &Around);

/// Whether Other is a shared library that Host would get only by `dlopen`.
bool isModuleOf(const Program &Host, const Program &Other);

/// The glob of a marker about files.
Expected<Glob> globOf(const Marker &Declared);

} // namespace tia

#endif
