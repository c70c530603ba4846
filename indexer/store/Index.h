// The SQLite index of a build directory. It is only a cache: whatever is wrong
// with it, the programs still hold their records.
//
//   records(object, key, source, data)  the newest record of each object file
//   memos(name, stamp, data)            results that are slow to work out
//
// `PRAGMA user_version` holds the schema version.
#ifndef TIA_INDEXER_STORE_INDEX_H
#define TIA_INDEXER_STORE_INDEX_H

#include "indexer/record/Frame.h"
#include <memory>
#include <optional>

struct sqlite3;

namespace tia {

constexpr int IndexSchemaVersion = 1;

/// The nearest folder at or above Directory that has `.tia/`, `CMakeCache.txt`
/// or `build.ninja`.
std::optional<std::string> findEnclosingBuild(StringRef Directory);

/// `TIA_DB` if it is set, else `.tia/index.db` in the build directory.
std::string indexPath(StringRef BuildDirectory);

class Index {
public:
  /// Creates the file if need be. Each call on an index waits about two
  /// seconds at most for other writers.
  static Expected<Index> open(StringRef Path);

  /// Replaces the record that Object had, so the index does not grow with
  /// each edit.
  Error putRecord(StringRef Object, StringRef Source, const Frame &Packed);
  std::vector<Hash> recordKeys();
  Expected<size_t> countRecords();

  /// What putMemo last stored under Name, if it was for the same Stamp.
  std::optional<std::string> getMemo(StringRef Name, Hash Stamp);
  Error putMemo(StringRef Name, Hash Stamp, StringRef Data);

  /// Removes the records of objects that are gone, unless they IsInUse, and the
  /// memos whose name ends with the path of a file that is gone, unless that
  /// IsOutput of the build.
  Error prune(llvm::function_ref<bool(Hash)> IsInUse,
              llvm::function_ref<bool(StringRef)> IsOutput);

  /// Runs Writes under one lock.
  Error transaction(llvm::function_ref<Error()> Writes);

private:
  struct Closer {
    void operator()(sqlite3 *Handle) const;
  };
  Error execute(const char *Sql);
  Error prepareSchema();

  std::unique_ptr<sqlite3, Closer> Database;
};

} // namespace tia

#endif
