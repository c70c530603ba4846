// Runs the build's code generators on the base's inputs.
//
// A generator runs twice, each time in a temporary copy of the files that it
// needs: on the current ones, and on the base's. Its output for the base is
// trusted only if the first run made what the build has, and the second read
// the inputs that changed. Otherwise that output stays unknown.
#ifndef TIA_SELECTOR_SNAPSHOT_REGENERATE_H
#define TIA_SELECTOR_SNAPSHOT_REGENERATE_H

#include "selector/snapshot/BaseFiles.h"

namespace tia {

/// Each generated file that a unit reads, and whose old text is found, leaves
/// Files.Products if that is today's text, and else enters Files.Overlay. The
/// old text goes into Scratch.
void regenerateSources(BaseFiles &Files, const CurrentBuild &Build,
                       const ScratchFolder &Scratch);

} // namespace tia

#endif
