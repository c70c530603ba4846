// Before any test, CTest runs the scripts in TEST_INCLUDE_FILES, and
// CTestCustom.cmake. They can add, alter or leave out any test, and CMake does
// not read them. So under `--base`, a change to one changes every entry.
#ifndef TIA_SELECTOR_SNAPSHOT_CTESTSCRIPTS_H
#define TIA_SELECTOR_SNAPSHOT_CTESTSCRIPTS_H

#include "selector/snapshot/BaseFiles.h"

namespace tia {

/// Those of a configured build, without tia's own and those that discover a
/// framework's cases.
Strings scriptsThatCTestRuns(const std::string &BuildDirectory);

/// Whether such a script has changed, or a file that it may read.
bool changesCTestScripts(const BaseFiles &Changes, const CurrentBuild &Build);

} // namespace tia

#endif
