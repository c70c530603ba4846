#include "indexer/store/Index.h"
#include "indexer/store/Query.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <chrono>
#include <cstdlib>

namespace tia {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr std::chrono::milliseconds Patience{2000};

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

Expected<Index> Index::open(StringRef Path) {
  if (path::has_parent_path(Path))
    if (std::error_code Code = fs::create_directories(path::parent_path(Path)))
      return llvm::errorCodeToError(Code);
  sqlite3 *Handle = nullptr;
  int Status = sqlite3_open(Path.str().c_str(), &Handle);
  Index Opened;
  Opened.Database.reset(Handle);
  if (Status != SQLITE_OK)
    return failure(sqlite3_errstr(Status));
  sqlite3_busy_timeout(Handle, Patience.count());
  if (Error Problem = Opened.prepareSchema())
    return Problem;
  return Opened;
}

Error Index::prepareSchema() {
  // A cache need not survive a power cut, and a compile must not wait for the
  // disk.
  if (Error Problem = execute("PRAGMA synchronous=OFF"))
    return Problem;
  {
    Query Version(Database.get(), "PRAGMA user_version");
    if (Error Problem = Version.error())
      return Problem;
    if (Version.number() == IndexSchemaVersion)
      return Error::success();
    if (Version.number() != 0)
      return failure("it has schema " + Twine(Version.number()) +
                     ", from a newer tia");
  }
  // This pragma ignores the busy timeout when several processes create the
  // file at once.
  auto Deadline = std::chrono::steady_clock::now() + Patience;
  while (Error Problem = execute("PRAGMA journal_mode=WAL")) {
    if (sqlite3_errcode(Database.get()) != SQLITE_BUSY ||
        std::chrono::steady_clock::now() > Deadline)
      return Problem;
    llvm::consumeError(std::move(Problem));
    sqlite3_sleep(2);
  }
  static_assert(IndexSchemaVersion == 1);
  return transaction([&] {
    return execute(
        "CREATE TABLE IF NOT EXISTS records(object TEXT PRIMARY KEY,"
        "  key INTEGER NOT NULL, source TEXT NOT NULL, data BLOB NOT NULL);"
        "CREATE INDEX IF NOT EXISTS records_by_key ON records(key);"
        "CREATE TABLE IF NOT EXISTS memos(name TEXT PRIMARY KEY,"
        "  stamp INTEGER NOT NULL, data BLOB);"
        "PRAGMA user_version=1");
  });
}

Error Index::transaction(llvm::function_ref<Error()> Writes) {
  if (Error Problem = execute("BEGIN IMMEDIATE"))
    return Problem;
  if (Error Problem = Writes()) {
    llvm::consumeError(execute("ROLLBACK"));
    return Problem;
  }
  return execute("COMMIT");
}

Error Index::putRecord(StringRef Object, StringRef Source,
                       const Frame &Packed) {
  return Query(Database.get(), "REPLACE INTO records VALUES(?, ?, ?, ?)",
               Object, Packed.Key, Source, Blob{Packed.Bytes})
      .error();
}

std::vector<Hash> Index::recordKeys() {
  std::vector<Hash> Keys;
  for (Query Row(Database.get(), "SELECT DISTINCT key FROM records");
       Row.hasRow(); Row.next())
    Keys.push_back(Row.number());
  return Keys;
}

Expected<size_t> Index::countRecords() {
  Query Count(Database.get(), "SELECT count(DISTINCT key) FROM records");
  if (Error Problem = Count.error())
    return Problem;
  return Count.number();
}

Error Index::prune(llvm::function_ref<bool(Hash)> IsInUse,
                   llvm::function_ref<bool(StringRef)> IsOutput) {
  Strings Objects, Memos;
  // A record that came from a compiler cache is filed under its source.
  for (Hash Key : recordKeys())
    if (!IsInUse(Key))
      for (Query Row(
               Database.get(),
               "SELECT object, object = source FROM records WHERE key = ?",
               Key);
           Row.hasRow(); Row.next())
        if (Row.number(1) || !fs::exists(Row.bytes()))
          Objects.push_back(Row.bytes());
  for (Query Row(Database.get(), "SELECT name FROM memos"); Row.hasRow();
       Row.next())
    if (std::string Name = Row.bytes(); StringRef(Name).contains(" /"))
      if (std::string File = Name.substr(Name.find(" /") + 1);
          !IsOutput(File) && !fs::exists(File))
        Memos.push_back(Name);
  if (Objects.empty() && Memos.empty())
    return Error::success();
  return transaction([&]() -> Error {
    for (auto [Sql, Names] :
         {std::pair("DELETE FROM records WHERE object = ?", &Objects),
          std::pair("DELETE FROM memos WHERE name = ?", &Memos)})
      for (StringRef Name : *Names)
        if (Error Failed = Query(Database.get(), Sql, Name).error())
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
