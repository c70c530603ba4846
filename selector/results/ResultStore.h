// The results of this machine, in one SQLite file:
//
//   results(test, key, inputs, used, is_traced, data)   a Result without Used
//   inputs(id, data)                                    Inputs, by their digest
//   totals(spared, microseconds, ran)                   one row
//
// `data` is as in Fields.h, and `PRAGMA user_version` holds the schema version.
// Version 1 is the same, except that no result has a Replay.
// Nothing that is wrong with the file can spare a test: a result that cannot be
// read is none.
#ifndef TIA_SELECTOR_RESULTS_RESULTSTORE_H
#define TIA_SELECTOR_RESULTS_RESULTSTORE_H

#include "selector/model/Result.h"
#include <map>

struct sqlite3;

namespace tia {

constexpr int ResultsSchemaVersion = 2;

/// In `TIA_CACHE_DIR` if that is set, else in `.tia/` in the build directory.
std::string resultsPath(StringRef BuildDirectory);

/// From `TIA_CACHE_SIZE`, in bytes.
Expected<uint64_t> resultsSizeLimit();

struct ResultTotals {
  /// The tests that results have spared, and their durations.
  uint64_t Spared = 0, Microseconds = 0;
  uint64_t Ran = 0;
};

/// What one run changes. It applies as a whole or not at all.
struct ResultUpdate {
  std::vector<Result> Removed, Added;
  /// They become the most recently used.
  std::vector<Result> Used;
  /// All results of these tests go.
  std::vector<TestId> Forgotten;
  ResultTotals Counted;
};

class ResultStore {
public:
  /// Creates no file.
  explicit ResultStore(std::string Path);

  /// Those with this key, the newest with any other, and the newest few that
  /// have traces. The most recently used comes first.
  std::vector<Result> find(const TestId &Test, Digest Key);
  /// Then it evicts the least recently used until the file is within the limit.
  /// It replaces a damaged file.
  Error apply(const ResultUpdate &Update, uint64_t SizeLimit);

  ResultTotals totals();
  size_t count();
  /// Those that have a result.
  std::vector<TestId> tests();

  const std::string Path;
  /// The first reason why it could not be read. Empty if it could.
  std::string Problem;

private:
  struct Closer {
    void operator()(sqlite3 *Handle) const;
  };

  void open(bool Creates);
  void note(Error Failed);
  std::shared_ptr<const Inputs> inputs(const std::string &Id);
  Error write(const ResultUpdate &Update, uint64_t SizeLimit);

  std::unique_ptr<sqlite3, Closer> Database;
  bool IsDamaged = false;
  /// The highest value of `used`. 0 until the first write.
  uint64_t Turn = 0;
  std::map<std::string, std::shared_ptr<const Inputs>> KnownInputs;
};

} // namespace tia

#endif
