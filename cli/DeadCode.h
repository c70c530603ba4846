#ifndef TIA_CLI_DEADCODE_H
#define TIA_CLI_DEADCODE_H

#include "cli/Commands.h"

namespace tia::cli {

struct DeadCodeArguments {
  /// Looked for if empty.
  Strings BuildDirectories;
  std::string KnownFile;
  bool WriteKnown = false;
  bool FailOnNew = false;
  std::string WhyLive;
};

Expected<Exit> deadCode(const Arguments &Args, const DeadCodeArguments &Own);

} // namespace tia::cli

#endif
