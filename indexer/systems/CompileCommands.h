// How the build compiles each unit.
#ifndef TIA_INDEXER_SYSTEMS_COMPILECOMMANDS_H
#define TIA_INDEXER_SYSTEMS_COMPILECOMMANDS_H

#include "indexer/systems/BuildRules.h"

namespace tia {

struct CompileStep {
  std::string Directory;
  /// The compiler first, without any launcher.
  Strings Words;
  /// Both are canonical.
  std::string Source;
  std::string Object;
};

/// From the rules, or else from compile_commands.json. Empty if neither tells.
Expected<std::vector<CompileStep>> readCompileSteps(const BuildRules &Rules,
                                                    Workspace &Paths);

bool usesPlugin(const CompileStep &Step);

} // namespace tia

#endif
