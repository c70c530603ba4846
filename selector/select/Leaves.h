// The terms of a fingerprint, and how the nodes of a graph become such terms.
#ifndef TIA_SELECTOR_SELECT_LEAVES_H
#define TIA_SELECTOR_SELECT_LEAVES_H

#include "selector/graph/Walk.h"
#include "selector/model/Digest.h"

namespace tia {

enum class LeafKind : uint8_t {
  /// A node of the graph: a symbol, foreign code, a link and so on.
  Code,
  /// A list of options with which the linker may get an inline function.
  InlineOptions,
  Compiler,
  HashVersion,
  GlobalFile,
  DeclaredFile,
  DeclaredBinary,
  /// The test's name, command, environment and properties.
  Entry,
  /// Where one function's assertions are (AssertionLines.h).
  AssertionLines
};

struct Leaf {
  LeafKind Kind = LeafKind::Code;
  /// As in Fingerprint.
  bool IsHashable = true, IsComplete = true;
  /// For code and its assertions. The others have a Name, or nothing.
  NodeId Id = NoIndex;
  StringRef Name;
  Digest Value;
  /// Those of a batch that have it.
  Walk::Mask Tests = Walk::allIf(true);
};

/// The kind is a part of its value.
Leaf makeLeaf(LeafKind Kind, StringRef Name, ArrayRef<Hash> Content);

/// Walks one graph, and gives the leaves of the code that is reached.
class CodeLeaves {
public:
  CodeLeaves(const Program &Subject, const ProgramGraph &Code);

  /// Adds to Leaves. Reached comes from Walker.
  void collect(const Walk::Marks &Reached, std::vector<Leaf> &Leaves) const;

private:
  EdgeOverrides bypassSharedCopies(const Program &Subject);
  Leaf leafOf(NodeId Id, Walk::Mask Tests) const;
  void collectLocals(const Walk::Marks &Locals,
                     std::vector<Leaf> &Leaves) const;

  const ProgramGraph &Code;
  /// For a runtime or a framework, who defines the names that are bypassed.
  llvm::DenseMap<NodeId, Hash> Bindings;

public:
  TestWalk Walker;
};

} // namespace tia

#endif
