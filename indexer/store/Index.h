// The SQLite index of a build directory. It is only a cache: whatever is wrong
// with it, the programs still hold their records.
//
// It holds the units of the build (Units.h), and memos: results that are slow
// to work out. `PRAGMA user_version` holds the schema version.
#ifndef TIA_INDEXER_STORE_INDEX_H
#define TIA_INDEXER_STORE_INDEX_H

#include "support/Basics.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <chrono>
#include <memory>
#include <optional>

struct sqlite3;

namespace tia {

constexpr int IndexSchemaVersion = 2;

/// The nearest folder at or above Directory that has `.tia/`, `CMakeCache.txt`
/// or `build.ninja`.
std::optional<std::string> findEnclosingBuild(StringRef Directory);

/// `TIA_DB` if it is set, else `.tia/index.db` in the build directory.
std::string indexPath(StringRef BuildDirectory);

class Index {
public:
  /// Creates the file or brings it to this version, which takes little time.
  /// Each call on the index waits about as long as Patience for other writers.
  static Expected<Index>
  open(StringRef Path,
       std::chrono::milliseconds Patience = std::chrono::seconds(2));
  /// Frees what only earlier versions used, which is too slow for a compile.
  Error dropOldTables();

  /// What putMemo last stored under Name, if it was for the same Stamp.
  std::optional<std::string> getMemo(StringRef Name, Hash Stamp);
  Error putMemo(StringRef Name, Hash Stamp, StringRef Data);

  /// Removes the memos whose name ends with the path of a file that is gone,
  /// unless that IsOutput of the build.
  Error pruneMemos(llvm::function_ref<bool(StringRef)> IsOutput);

  /// Runs Writes under one lock.
  Error transaction(llvm::function_ref<Error()> Writes);
  sqlite3 *handle() const { return Database.get(); }

private:
  struct Closer {
    void operator()(sqlite3 *Handle) const;
  };
  Error execute(const char *Sql);
  Error prepareSchema(std::chrono::milliseconds Patience);

  std::unique_ptr<sqlite3, Closer> Database;
};

} // namespace tia

#endif
