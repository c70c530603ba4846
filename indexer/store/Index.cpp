#include "indexer/store/Index.h"
#include "indexer/store/Query.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <cstdlib>

namespace tia {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

// Compiles write these tables, so a unit's rows are only appended, and have no
// index. The id of a symbol is its unit's, followed by 32 bits for its position
// there. `targets` is a JSON list of such positions. A name that the unit only
// mentions has no kind. Version 1 had the same `memos`.
//
// With its LIMIT, SQLite works out `edges` once in a query, and gives it a
// temporary index. Otherwise each step of a recursion would read every row.
static_assert(IndexSchemaVersion == 2);
constexpr const char *Schema = R"(
CREATE TABLE IF NOT EXISTS memos(name TEXT PRIMARY KEY, stamp INTEGER NOT NULL,
  data BLOB);
CREATE TABLE IF NOT EXISTS stored_units(id INTEGER PRIMARY KEY, object TEXT,
  source TEXT, key INTEGER, stamp INTEGER, command BLOB,
  UNIQUE(object, source));
CREATE TABLE IF NOT EXISTS stored_symbols(id INTEGER PRIMARY KEY, mangled TEXT,
  name TEXT, kind TEXT, linkage TEXT, file TEXT, line INTEGER, hash INTEGER,
  targets TEXT);
CREATE TRIGGER IF NOT EXISTS remove_symbols AFTER DELETE ON stored_units BEGIN
  DELETE FROM stored_symbols
  WHERE id >= (old.id << 32) AND id < ((old.id + 1) << 32);
END;

CREATE VIEW IF NOT EXISTS units(source, object, id) AS
  SELECT source, object, id FROM stored_units WHERE key != 0;
CREATE VIEW IF NOT EXISTS symbols(name, mangled, kind, file, line, hash,
  linkage, unit) AS
  SELECT coalesce(name, mangled), mangled, kind, file, nullif(line, 0),
    printf('%016x', hash), linkage, id >> 32
  FROM stored_symbols WHERE kind IS NOT NULL;
CREATE VIEW IF NOT EXISTS edges(source, target, unit) AS
  SELECT s.mangled, t.mangled, s.id >> 32
  FROM stored_symbols s CROSS JOIN json_each(s.targets) e
    CROSS JOIN stored_symbols t ON t.id = (s.id >> 32 << 32) + e.value
  LIMIT -1;
PRAGMA user_version = 2)";

} // namespace

std::optional<std::string> findEnclosingBuild(StringRef Directory) {
  // A package that `configure` has set up may be part of a larger build.
  std::optional<std::string> Configured;
  for (; !Directory.empty(); Directory = path::parent_path(Directory)) {
    if (fs::exists(Directory + "/CMakeCache.txt") ||
        fs::exists(Directory + "/build.ninja"))
      return Directory.str();
    if (fs::exists(Directory + "/config.status"))
      Configured = Directory.str();
    if (fs::is_directory(Directory + "/.tia"))
      return Configured.value_or(Directory.str());
  }
  return Configured;
}

std::string indexPath(StringRef BuildDirectory) {
  StringRef Chosen = std::getenv("TIA_DB");
  return Chosen.empty() ? (BuildDirectory + "/.tia/index.db").str()
                        : Chosen.str();
}

void Index::Closer::operator()(sqlite3 *Handle) const { sqlite3_close(Handle); }

Error Index::execute(const char *Sql) {
  if (sqlite3_exec(Database.get(), Sql, nullptr, nullptr, nullptr) == SQLITE_OK)
    return Error::success();
  return failure(sqlite3_errmsg(Database.get()));
}

Expected<Index> Index::open(StringRef Path,
                            std::chrono::milliseconds Patience) {
  if (path::has_parent_path(Path))
    if (std::error_code Code = fs::create_directories(path::parent_path(Path)))
      return llvm::errorCodeToError(Code);
  sqlite3 *Handle = nullptr;
  int Status = sqlite3_open_v2(Path.str().c_str(), &Handle,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE |
                                   SQLITE_OPEN_NOMUTEX,
                               nullptr);
  Index Opened;
  Opened.Database.reset(Handle);
  if (Status != SQLITE_OK)
    return failure(sqlite3_errstr(Status));
  sqlite3_busy_timeout(Handle, static_cast<int>(Patience.count()));
  if (Error Problem = Opened.prepareSchema(Patience))
    return Problem;
  return Opened;
}

Error Index::prepareSchema(std::chrono::milliseconds Patience) {
  // A cache need not survive a power cut, and a compile must not wait for the
  // disk.
  if (Error Problem =
          execute("PRAGMA synchronous=OFF; PRAGMA secure_delete=OFF"))
    return Problem;
  {
    Query Version(Database.get(), "PRAGMA user_version");
    if (Error Problem = Version.error())
      return Problem;
    if (Version.number() == IndexSchemaVersion)
      return Error::success();
    if (Version.number() > IndexSchemaVersion)
      return failure("it has schema " + Twine(Version.number()) +
                     ", from a newer tia");
  }
  // This pragma ignores the busy timeout when several processes create the
  // file at once.
  auto Deadline = std::chrono::steady_clock::now() + Patience;
  while (Error Problem = execute("PRAGMA journal_mode=WAL")) {
    if (sqlite3_errcode(Database.get()) != SQLITE_BUSY ||
        std::chrono::steady_clock::now() >= Deadline)
      return Problem;
    llvm::consumeError(std::move(Problem));
    sqlite3_sleep(2);
  }
  return transaction([&] { return execute(Schema); });
}

Error Index::dropOldTables() { return execute("DROP TABLE IF EXISTS records"); }

Error Index::transaction(llvm::function_ref<Error()> Writes) {
  if (Error Problem = execute("BEGIN IMMEDIATE"))
    return Problem;
  if (Error Problem = Writes()) {
    llvm::consumeError(execute("ROLLBACK"));
    return Problem;
  }
  return execute("COMMIT");
}

Error Index::pruneMemos(llvm::function_ref<bool(StringRef)> IsOutput) {
  Strings Memos;
  for (Query Row(Database.get(), "SELECT name FROM memos"); Row.hasRow();
       Row.next())
    if (std::string Name = Row.bytes(); StringRef(Name).contains(" /"))
      if (std::string File = Name.substr(Name.find(" /") + 1);
          !IsOutput(File) && !fs::exists(File))
        Memos.push_back(Name);
  if (Memos.empty())
    return Error::success();
  return transaction([&]() -> Error {
    for (StringRef Name : Memos)
      if (Error Failed =
              Query(Database.get(), "DELETE FROM memos WHERE name = ?", Name)
                  .error())
        return Failed;
    return Error::success();
  });
}

// SQLite does not notice damage inside a value, and a wrong memo could hide a
// change. So the stored stamp covers the data too.
std::optional<std::string> Index::getMemo(StringRef Name, Hash Stamp) {
  Query Stored(Database.get(), "SELECT data, stamp FROM memos WHERE name = ?",
               Name);
  if (!Stored.hasRow())
    return std::nullopt;
  std::string Data = Stored.bytes();
  if (static_cast<Hash>(Stored.number(1)) != combine(Stamp, hashOf(Data)))
    return std::nullopt;
  return Data;
}

Error Index::putMemo(StringRef Name, Hash Stamp, StringRef Data) {
  return Query(Database.get(), "REPLACE INTO memos VALUES(?, ?, ?)", Name,
               combine(Stamp, hashOf(Data)), Blob{Data})
      .error();
}

} // namespace tia
