#include "selector/results/ResultStore.h"
#include "indexer/store/Query.h"
#include "support/Files.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tia {

std::string resultsPath(StringRef BuildDirectory) {
  StringRef Chosen = std::getenv("TIA_CACHE_DIR");
  return (Chosen.empty() ? BuildDirectory.str() + "/.tia" : realPath(Chosen)) +
         "/results.db";
}

Expected<uint64_t> resultsSizeLimit() {
  StringRef Text = std::getenv("TIA_CACHE_SIZE"), Unit = Text.trim();
  uint32_t Number = 0;
  if (Text.empty())
    return uint64_t{256} << 20;
  if (!Unit.consumeInteger(10, Number) && Number > 0 && Unit.size() == 1)
    if (size_t Power = StringRef("KMG").find_insensitive(Unit);
        Power != StringRef::npos)
      return uint64_t{Number} << 10 * (Power + 1);
  return failure("TIA_CACHE_SIZE takes a size such as 500M or 2G, not `" +
                 Text + "`.");
}

static std::string testColumn(const TestId &Test) {
  return Test.Program + '\0' + Test.Name;
}

static std::string idOfBytes(StringRef Bytes) {
  auto [Low, High] = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(Bytes));
  return toBytes(Digest{Low, High});
}

/// Ends with a check of all that decides whether a result spares its test.
static std::string sealed(const Result &Own, StringRef InputsId) {
  std::string Bytes =
      toBytes(Own) + (Own.Replay.empty() ? "" : toBytes(Own.Replay));
  return Bytes + idOfBytes(Bytes + InputsId.str());
}

static bool unseal(StringRef Data, StringRef InputsId, Result &Own) {
  FieldReader In(Data.substr(0, Data.size() - sizeof(Digest)));
  In(Own);
  if (!In.succeeded())
    In(Own.Replay);
  return sealed(Own, InputsId) == Data;
}

void ResultStore::Closer::operator()(sqlite3 *Handle) const {
  sqlite3_close(Handle);
}

ResultStore::ResultStore(std::string Path) : Path(std::move(Path)) {
  if (statusOf(this->Path))
    open(false);
}

void ResultStore::note(Error Failed) {
  if (!Failed)
    return;
  int Code = Database ? sqlite3_errcode(Database.get()) : SQLITE_OK;
  // SQLITE_ERROR is for a table that is missing.
  IsDamaged |=
      llvm::is_contained({SQLITE_CORRUPT, SQLITE_NOTADB, SQLITE_ERROR}, Code);
  if (std::string Text = toString(std::move(Failed)); Problem.empty())
    Problem = Text;
  Database.reset();
}

void ResultStore::open(bool Creates) {
  if (Creates)
    std::ignore =
        llvm::sys::fs::create_directories(llvm::sys::path::parent_path(Path));
  sqlite3 *Handle = nullptr;
  sqlite3_open_v2(Path.c_str(), &Handle,
                  SQLITE_OPEN_READWRITE | (Creates ? SQLITE_OPEN_CREATE : 0),
                  nullptr);
  Database.reset(Handle);
  constexpr int PatienceMilliseconds = 5000;
  sqlite3_busy_timeout(Handle, PatienceMilliseconds);
  int64_t Version = 0;
  Error Failed = [&] {
    Query Asked(Handle, "PRAGMA user_version");
    Version = Asked.hasRow() ? Asked.number() : 0;
    return Asked.error();
  }();
  if (!Failed && Version > ResultsSchemaVersion)
    Failed = failure("it is from a later release of tia");
  note(std::move(Failed));
  // Another tia has only just made it.
  if (Version == 0 && !Creates)
    Database.reset();
}

std::shared_ptr<const Inputs> ResultStore::inputs(const std::string &Id) {
  auto [Known, IsNew] = KnownInputs.try_emplace(Id);
  if (!IsNew)
    return Known->second;
  Query Found(Database.get(), "SELECT data FROM inputs WHERE id = ?", Blob{Id});
  std::string Bytes = Found.hasRow() ? Found.bytes() : "";
  if (Inputs Used; idOfBytes(Bytes) == Id && fromBytes(Bytes, Used))
    return Known->second = std::make_shared<Inputs>(std::move(Used));
  KnownInputs.erase(Known);
  return nullptr;
}

std::vector<Result> ResultStore::find(const TestId &Test, Digest Key) {
  std::vector<Result> Results;
  if (!Database)
    return Results;
  std::string Own = testColumn(Test), Wanted = toBytes(Key);
  bool IsSound = true;
  Error Failed = [&] {
    Query Rows(
        Database.get(),
        "SELECT key, is_traced, inputs, data FROM results WHERE test = ? "
        "ORDER BY used DESC",
        Blob{Own});
    constexpr int MostTraces = 4;
    for (int Traces = 0; Rows.hasRow(); Rows.next()) {
      if (!Results.empty() && Rows.bytes(0) != Wanted &&
          !(Rows.number(1) && ++Traces <= MostTraces))
        continue;
      std::string Id = Rows.bytes(2), Data = Rows.bytes(3);
      Result &Found = Results.emplace_back();
      IsSound &= unseal(Data, Id, Found) && (Found.Used = inputs(Id));
    }
    return Rows.error();
  }();
  // The one that is lost may have been a failure.
  if (Failed || !IsSound)
    Results.clear();
  IsDamaged |= !IsSound;
  note(Failed || IsSound ? std::move(Failed) : failure("it is damaged"));
  return Results;
}

Error ResultStore::write(const ResultUpdate &Update, uint64_t SizeLimit) {
  sqlite3 *Handle = Database.get();
  // A result that a power cut loses only costs time.
  if (sqlite3_exec(Handle, R"sql(
        PRAGMA synchronous = OFF;
        PRAGMA auto_vacuum = FULL;
        BEGIN IMMEDIATE;
        CREATE TABLE IF NOT EXISTS results(test, key, inputs, used, is_traced,
                                           data, UNIQUE(test, key, inputs));
        CREATE TABLE IF NOT EXISTS inputs(id UNIQUE, data);
        CREATE TABLE IF NOT EXISTS totals AS
          SELECT 0 AS spared, 0 AS microseconds, 0 AS ran;
        PRAGMA user_version = 2)sql",
                   nullptr, nullptr, nullptr) != SQLITE_OK)
    return failure(sqlite3_errmsg(Handle));
  std::string Failed;
  auto Run = [&](const char *Sql, const auto &...Arguments) {
    if (Failed.empty())
      Failed = toString(Query(Handle, Sql, Arguments...).error());
  };
  auto Number = [&](const char *Sql) -> uint64_t {
    Query Asked(Handle, Sql);
    return Asked.hasRow() ? Asked.number() : 0;
  };
  // Not a time, since the clock may be set back.
  if (Turn == 0)
    Turn = Number("SELECT max(used) FROM results");

  std::map<const Inputs *, std::string> Ids;
  auto IdOf = [&](const Result &Own) -> const std::string & {
    auto [Known, IsNew] = Ids.try_emplace(Own.Used.get());
    if (IsNew)
      Known->second = idOfBytes(toBytes(*Own.Used));
    return Known->second;
  };
  for (const TestId &Test : Update.Forgotten)
    Run("DELETE FROM results WHERE test = ?", Blob{testColumn(Test)});
  for (const Result &Own : Update.Removed)
    Run("DELETE FROM results WHERE test = ? AND key = ? AND inputs = ?",
        Blob{testColumn(Own.Test)}, Blob{toBytes(Own.Key)}, Blob{IdOf(Own)});
  for (const Result &Own : Update.Used)
    Run("UPDATE results SET used = ? WHERE test = ? AND key = ? AND inputs = ?",
        ++Turn, Blob{testColumn(Own.Test)}, Blob{toBytes(Own.Key)},
        Blob{IdOf(Own)});
  llvm::DenseSet<const Inputs *> Written;
  for (const Result &Own : Update.Added) {
    if (Written.insert(Own.Used.get()).second)
      Run("INSERT OR IGNORE INTO inputs VALUES(?, ?)", Blob{IdOf(Own)},
          Blob{toBytes(*Own.Used)});
    Run("REPLACE INTO results VALUES(?, ?, ?, ?, ?, ?)",
        Blob{testColumn(Own.Test)}, Blob{toBytes(Own.Key)}, Blob{IdOf(Own)},
        ++Turn, uint64_t{!Own.Entered.empty()}, Blob{sealed(Own, IdOf(Own))});
  }
  Run("UPDATE totals SET spared = spared + ?, microseconds = microseconds + ?, "
      "ran = ran + ?",
      Update.Counted.Spared, Update.Counted.Microseconds, Update.Counted.Ran);

  while (Failed.empty() &&
         (Number("PRAGMA page_count") - Number("PRAGMA freelist_count")) *
                 Number("PRAGMA page_size") >
             SizeLimit &&
         Number("SELECT count(*) FROM results") > 0) {
    Run("DELETE FROM results WHERE rowid IN (SELECT rowid FROM results ORDER "
        "BY "
        "used LIMIT (SELECT count(*) / 8 + 1 FROM results))");
    Run("DELETE FROM inputs WHERE id NOT IN (SELECT inputs FROM results)");
  }
  Run("COMMIT");
  return Failed.empty() ? Error::success() : failure(Failed);
}

Error ResultStore::apply(const ResultUpdate &Update, uint64_t SizeLimit) {
  for (int Attempt = 0; Attempt < 2; ++Attempt) {
    if (std::exchange(IsDamaged, false)) {
      Database.reset();
      for (const char *Ending : {"", "-journal"})
        std::remove((Path + Ending).c_str());
    }
    Problem.clear();
    if (!Database)
      open(true);
    if (Database)
      note(write(Update, SizeLimit));
    if (!IsDamaged)
      break;
  }
  return Problem.empty() ? Error::success() : failure(Problem);
}

ResultTotals ResultStore::totals() {
  if (!Database)
    return {};
  Query Row(Database.get(), "SELECT spared, microseconds, ran FROM totals");
  auto Column = [&](int Index) -> uint64_t {
    return Row.hasRow() ? Row.number(Index) : 0;
  };
  return {Column(0), Column(1), Column(2)};
}

std::vector<TestId> ResultStore::tests() {
  std::vector<TestId> Found;
  if (!Database)
    return Found;
  for (Query Row(Database.get(), "SELECT DISTINCT test FROM results");
       Row.hasRow(); Row.next()) {
    std::string Column = Row.bytes();
    auto [Program, Name] = StringRef(Column).split('\0');
    Found.push_back({Program.str(), Name.str()});
  }
  return Found;
}

size_t ResultStore::count() {
  if (!Database)
    return 0;
  Query Row(Database.get(), "SELECT count(*) FROM results");
  return Row.hasRow() ? Row.number() : 0;
}

} // namespace tia
