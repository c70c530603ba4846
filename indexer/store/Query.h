#ifndef TIA_INDEXER_STORE_QUERY_H
#define TIA_INDEXER_STORE_QUERY_H

#include "support/Basics.h"
#include <sqlite3.h>

namespace tia {

struct Blob {
  StringRef Bytes;
};

/// A statement with its arguments bound and its first step taken. The
/// arguments must outlive it.
class Query {
public:
  template <class... Ts>
  Query(sqlite3 *Database, const char *Sql, const Ts &...Arguments)
      : Query(Later, Database, Sql) {
    start(Arguments...);
  }
  /// Only prepares the statement, for `run`.
  enum Preparation : uint8_t { Later };
  Query(Preparation, sqlite3 *Database, const char *Sql) : Database(Database) {
    sqlite3_prepare_v2(Database, Sql, -1, &Statement, nullptr);
  }
  Query(const Query &) = delete;
  Query &operator=(const Query &) = delete;
  ~Query() { sqlite3_finalize(Statement); }

  template <class... Ts> Error run(const Ts &...Arguments) {
    start(Arguments...);
    return error();
  }

  bool hasRow() const { return Status == SQLITE_ROW; }
  void next() { Status = sqlite3_step(Statement); }
  int64_t number(int Column = 0) const {
    return sqlite3_column_int64(Statement, Column);
  }
  std::string bytes(int Column = 0) const {
    const void *Data = sqlite3_column_blob(Statement, Column);
    return StringRef(static_cast<const char *>(Data),
                     sqlite3_column_bytes(Statement, Column))
        .str();
  }
  Error error() const {
    if (hasRow() || Status == SQLITE_DONE)
      return Error::success();
    return failure(sqlite3_errmsg(Database));
  }

private:
  template <class... Ts> void start(const Ts &...Arguments) {
    if (!Statement)
      return;
    sqlite3_reset(Statement);
    Bound = 0;
    (bind(Arguments), ...);
    Status = sqlite3_step(Statement);
  }
  void bind(Hash Value) {
    sqlite3_bind_int64(Statement, ++Bound, static_cast<int64_t>(Value));
  }
  /// `StringRef()` is NULL.
  void bind(StringRef Text) {
    sqlite3_bind_text64(Statement, ++Bound, Text.data(), Text.size(),
                        SQLITE_STATIC, SQLITE_UTF8);
  }
  void bind(Blob Value) {
    sqlite3_bind_blob64(Statement, ++Bound, Value.Bytes.data(),
                        Value.Bytes.size(), SQLITE_STATIC);
  }

  sqlite3 *Database;
  sqlite3_stmt *Statement = nullptr;
  int Bound = 0;
  int Status = SQLITE_ERROR;
};

} // namespace tia

#endif
