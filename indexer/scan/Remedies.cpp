#include "indexer/scan/Remedies.h"
#include "llvm/Support/Path.h"

namespace tia {

std::string howToGetCompileCommands(const Workspace &Paths) {
  return Paths.cmakeVariable("CMAKE_HOME_DIRECTORY").empty()
             ? "Write compile_commands.json, as with `bear -- make`"
             : "Configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON";
}

std::string howToShowLinkInputs(StringRef Binary) {
  return "Link it with -Wl,--dependency-file=" +
         llvm::sys::path::filename(Binary).str() +
         ".link.d, and keep that file beside it";
}

} // namespace tia
