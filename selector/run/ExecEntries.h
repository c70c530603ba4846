// Which build and which entry a command of `tia exec` belongs to.
#ifndef TIA_SELECTOR_RUN_EXECENTRIES_H
#define TIA_SELECTOR_RUN_EXECENTRIES_H

#include "selector/results/Variables.h"
#include "selector/run/Exec.h"
#include "selector/snapshot/Project.h"

namespace tia {

class ExecEntries {
public:
  /// First is the request that has started the helper. This is quick, since it
  /// reads no binary.
  static Expected<ExecEntries> read(const ExecRequest &First);

  /// Null unless exactly one entry has this command, folder and environment.
  const Entry *find(const ExecRequest &Request) const;
  /// What Via has inherited, to which its own variables were added.
  static Environment inheritedBy(const Entry &Via, const ExecRequest &Request);

  /// With the entries.
  ProjectOptions Options;
  /// From the runner's --timeout. 0 for none.
  double TimeoutSeconds = 0;

private:
  void readCTestOptions(const Strings &Words);
  void assign(std::vector<Entry> Entries);

  /// Positions in Options.Entries.
  llvm::StringMap<std::vector<size_t>> ByCommand;
};

} // namespace tia

#endif
