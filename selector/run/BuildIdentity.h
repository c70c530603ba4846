// Tells whether a plan was made for this build. The job that runs a plan may
// have a copy of the build in another folder, without sources or objects.
#ifndef TIA_SELECTOR_RUN_BUILDIDENTITY_H
#define TIA_SELECTOR_RUN_BUILDIDENTITY_H

#include "selector/model/Snapshot.h"
#include "llvm/Support/JSON.h"

namespace tia {

/// The field `build` of a plan: an id for each of the project's programs and
/// libraries, one for each entry, and the arguments after `--`.
llvm::json::Object identifyBuild(const Snapshot &Current,
                                 const Workspace &Paths);

/// What Present has that Planned has not, or empty. Both are from
/// identifyBuild.
std::string buildDifference(const llvm::json::Object &Planned,
                            const llvm::json::Object &Present);

} // namespace tia

#endif
