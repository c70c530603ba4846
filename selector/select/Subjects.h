// Finds the code that a user means by a name, a file, or a file and a line.
#ifndef TIA_SELECTOR_SELECT_SUBJECTS_H
#define TIA_SELECTOR_SELECT_SUBJECTS_H

#include "selector/graph/ProgramGraph.h"

namespace tia {

/// A function or a variable as people count them: the instances of a template
/// are one, and so are the variants of a constructor.
struct SourceSymbol {
  /// Empty, with line 0, if it is not defined in the project's sources.
  std::string File;
  uint32_t Line = 0;
  std::string Name;
  auto operator<=>(const SourceSymbol &) const = default;
};

SourceSymbol sourceSymbolOf(const Node &N);

struct CodeSubject {
  std::vector<NodeId> nodesIn(const ProgramGraph &Code) const;

  /// Sorted. Empty if nothing matches.
  std::vector<SourceSymbol> Matches;
  /// Several are then no ambiguity.
  bool IsPlace = false;
  std::map<const Record *, std::set<SymbolIndex>> Definitions;
  /// The keys of those that no record defines, such as `malloc`.
  std::set<Hash> Undefined;
};

/// A name may leave out outer scopes and the parameters, or be mangled.
CodeSubject findSubject(StringRef Written, const Snapshot &State,
                        const Workspace &Paths);

} // namespace tia

#endif
