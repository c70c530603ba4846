// Finds the lines that hold one declaration and nothing else.
#ifndef TIA_SELECTOR_PATCH_CUTS_H
#define TIA_SELECTOR_PATCH_CUTS_H

#include "selector/patch/ProjectText.h"

namespace tia::dead {

struct Cut {
  LineRange Lines;
  /// The name that it declares. Empty for an operator or a constructor.
  StringRef Word;
  /// An index into ParsedFile::Statements, or NoIndex.
  uint32_t Index = NoIndex;
  /// If set, the lines must stay.
  std::optional<Obstacle> Problem;
};

/// Place is an extent of the entity Id.
Cut findCut(ProjectText &Project, const UseGraph &G, VertexId Id,
            const Extent &Place);

/// The lines of these tokens, and of comments that reach into them. Nothing if
/// they hold other code.
std::optional<LineRange> linesOnlyOf(const SourceText &Text, uint32_t Begin,
                                     uint32_t End);

} // namespace tia::dead

#endif
