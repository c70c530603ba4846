// Which other binaries a test program may start or load, before anything is
// built. The text of its sources and commands stands in for its records.
#ifndef TIA_SELECTOR_RUN_RUNTIMEUSES_H
#define TIA_SELECTOR_RUN_RUNTIMEUSES_H

#include "indexer/systems/Entries.h"
#include "indexer/systems/InputGraph.h"

namespace tia {

/// Paths are canonical.
class RunTimeUses {
public:
  RunTimeUses(const InputGraph &Graph, const BuildRules &Rules,
              const Workspace &Paths)
      : Graph(Graph), Rules(Rules), Paths(Paths) {}

  struct Uses {
    /// It has a call that starts programs or loads modules.
    bool Leaves = false;
    std::set<std::string> Binaries;
    /// Its sources, compile commands, arguments and environment.
    std::vector<StringRef> Texts;

    bool mayName(StringRef Path) const;
  };
  /// Entries are those that run Program.
  Uses of(StringRef Program, ArrayRef<const Entry *> Entries);

private:
  struct Source {
    std::string Text;
    bool Leaves = false;
  };
  const Source &source(StringRef Path);
  bool usesFramework(StringRef Program);

  const InputGraph &Graph;
  const BuildRules &Rules;
  const Workspace &Paths;
  llvm::StringMap<Source> Sources;
  llvm::StringMap<bool> HasFramework;
};

} // namespace tia

#endif
