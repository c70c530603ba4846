// What a file's path says about it.
#ifndef TIA_SELECTOR_SNAPSHOT_FILEKINDS_H
#define TIA_SELECTOR_SNAPSHOT_FILEKINDS_H

#include "selector/model/ClassifiedFile.h"

namespace tia {

/// Written in the language of some build system.
bool isBuildSystemFile(StringRef Path);
bool isSourceOrHeader(StringRef Path);

/// A preset, a package manifest or a lock file.
bool setsUpBuild(StringRef Path);

/// What kind of file it is, if compiled tests do not read such files.
FileDetail inertKind(StringRef Path);

/// Below a folder such as `tests` or `testdata`.
bool isInTestFolder(StringRef Path);
/// Below a folder such as `testdata` or `tests/fixtures`, where even a source
/// file is likely to be read as text.
bool isInTestDataFolder(StringRef Path);

} // namespace tia

#endif
