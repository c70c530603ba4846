// The compile commands that the plugin saw, for builds that tell none.
//
// They lie in the index, and never in a record. A command may hold a secret,
// and a compiler cache would deliver it with an object that another command
// asked for: ccache ignores each -D that leaves today's text as it is.
#ifndef TIA_INDEXER_SCAN_SEENCOMMANDS_H
#define TIA_INDEXER_SCAN_SEENCOMMANDS_H

#include "indexer/platform/Cache.h"
#include "indexer/scan/RecordPool.h"
#include "indexer/store/Units.h"
#include "indexer/systems/CompileCommands.h"

namespace tia {

class SeenCommands {
public:
  /// Call it once the binaries are read, and the index is updated.
  SeenCommands(const RecordPool &Records, const Workspace &Paths, Cache &Memos);

  /// Container is the object file, archive or binary that Unit came from. Null
  /// unless each compile that may have put it there was seen, and all agree.
  const CompileStep *find(const Record &Unit, StringRef Container) const;
  /// Sorted by object.
  std::vector<const CompileStep *> all() const;

private:
  struct Compile {
    /// The object file, or the binary if the same command linked it.
    std::string Output;
    bool Links = false;
    /// It has no words if the plugin did not see it.
    CompileStep Step;
  };
  void add(IndexedUnit Unit);

  /// By the key of the record.
  std::multimap<Hash, Compile> Compiles;
};

} // namespace tia

#endif
