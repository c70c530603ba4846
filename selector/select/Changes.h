// Which files and which whole binaries differ between two snapshots.
#ifndef TIA_SELECTOR_SELECT_CHANGES_H
#define TIA_SELECTOR_SELECT_CHANGES_H

#include "selector/select/Fingerprint.h"
#include "selector/select/Selection.h"

namespace tia {

/// Nodes that count as changed, and why.
using ChangedNodes = std::map<NodeId, Reason>;

/// One program in both snapshots.
struct ProgramPair {
  const Program &Base, &Current;
  /// Nothing for a script, and as long as nobody needs them.
  std::optional<ProgramGraph> BaseCode, Code;
};

/// Several threads may use it at once.
class Changes {
public:
  Changes(const Snapshot &Base, const Snapshot &Current, GraphCache &Graphs,
          const SelectOptions &Options);

  // These name the first change that matters, if there is one.
  std::optional<Reason>
  changedFile(llvm::function_ref<bool(const ClassifiedFile &)> Matters) const;
  std::optional<Reason>
  changedFile(std::initializer_list<FileClass> Classes) const;
  std::optional<Reason>
  changedBinary(llvm::function_ref<bool(const Program &)> Matters);

  /// Those that differ as files, even if only in code that nothing reaches. A
  /// declaration says who uses a binary, so it leaves the declared ones out.
  ArrayRef<const Program *> rebuiltBinaries();

  /// Whether it is certain, without a graph, that the program's code is as it
  /// was.
  bool isUntouched(const ProgramPair &Pair);
  void addGraphs(ProgramPair &Pair, StartUpView View);
  /// Whether the fingerprint of all that lies behind a node of Pair.Code
  /// differs, or one of Suspects lies there.
  bool differsBehind(const ProgramPair &Pair, NodeId Root,
                     const ChangedNodes &Suspects);

  const Snapshot &Base, &Current;
  const Settings &Config;
  const SelectOptions &Options;
  GraphCache &Graphs;
  Fingerprinter InBase, InCurrent;
  /// Sorted by path.
  const std::vector<ClassifiedFile> Files;

private:
  /// Whether running or loading Subject can give another result than before.
  bool hasChanged(const Program &Subject);

  OnceEach<const Program *, bool> Changed;
  std::once_flag HasRebuilt;
  std::vector<const Program *> Rebuilt;
};

} // namespace tia

#endif
