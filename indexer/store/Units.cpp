#include "indexer/store/Units.h"
#include "indexer/record/Fields.h"
#include "indexer/record/Names.h"
#include "indexer/store/Query.h"
#include "llvm/Support/FileSystem.h"

namespace tia {

Hash stampOfObject(StringRef Path) {
  llvm::sys::fs::file_status Status;
  if (llvm::sys::fs::status(Path, Status) ||
      !llvm::sys::fs::is_regular_file(Status))
    return 0;
  return combine(Status.getLastModificationTime().time_since_epoch().count(),
                 combine(Status.getSize(), Status.getUniqueID().getFile()));
}

/// Most of a unit is the standard library's templates, whose readable names
/// would take more room than all the rest.
static bool isSystemFunction(const Symbol &S) {
  return S.Kind == SymbolKind::Function && S.Link == Linkage::Inline && !S.Line;
}

UnitRows::UnitRows(IndexedUnit Unit, std::vector<Symbol> All,
                   llvm::function_ref<std::string(uint32_t)> PathOf)
    : Unit(std::move(Unit)), Symbols(std::move(All)), Names(Symbols.size()) {
  for (auto [S, Name] : llvm::zip(Symbols, Names)) {
    if (S.Link == Linkage::Undefined || isSystemFunction(S))
      continue;
    Name = readableName(S.Name);
    if (!S.Line)
      continue;
    Files.resize(std::max<size_t>(Files.size(), S.File + 1));
    if (Files[S.File].empty())
      Files[S.File] = PathOf(S.File);
  }
}

// SQLite does not notice damage inside a value, and a wrong command could hide
// a change.
static std::string sealCommand(const Strings &Command) {
  return Command.empty() ? "" : toBytes(hashOf(Command)) + toBytes(Command);
}

static Strings unsealCommand(StringRef Bytes) {
  Hash Seal = 0;
  Strings Command;
  FieldReader In(Bytes);
  In(Seal, Command);
  return In.succeeded() && Seal == hashOf(Command) ? Command : Strings();
}

Expected<std::vector<IndexedUnit>> readUnits(Index &From, Commands Wanted) {
  std::vector<IndexedUnit> Units;
  Query Row(From.handle(),
            "SELECT object, source, key, stamp, CASE WHEN ? THEN command END "
            "FROM stored_units",
            Hash{Wanted == Commands::Read});
  for (; Row.hasRow(); Row.next())
    Units.push_back(
        {Row.bytes(0), Row.bytes(1), static_cast<Hash>(Row.number(2)),
         static_cast<Hash>(Row.number(3)), unsealCommand(Row.bytes(4))});
  if (Error Problem = Row.error())
    return Problem;
  return Units;
}

Expected<size_t> countRecords(Index &In) {
  Query Count(In.handle(),
              "SELECT count(DISTINCT key) FROM stored_units WHERE key != 0");
  if (Error Problem = Count.error())
    return Problem;
  return Count.number();
}

static StringRef wordFor(SymbolKind Kind) {
  switch (Kind) {
  case SymbolKind::Function:
    return "function";
  case SymbolKind::Variable:
    return "variable";
  case SymbolKind::Constant:
    return "constant";
  case SymbolKind::Alias:
    return "alias";
  case SymbolKind::Assembly:
    return "assembly";
  }
  return {};
}

static StringRef wordFor(Linkage Link) {
  switch (Link) {
  case Linkage::Undefined:
    break;
  case Linkage::Local:
    return "local";
  case Linkage::Strong:
    return "strong";
  case Linkage::Weak:
    return "weak";
  case Linkage::Inline:
    return "inline";
  }
  return {};
}

static Error putSymbols(Index &Into, Hash FirstId, const UnitRows &Rows) {
  constexpr StringRef Null;
  Query Definition(Query::Later, Into.handle(),
                   "INSERT INTO stored_symbols VALUES"
                   "(?, ?, ?, ?, ?, ?, ?, ?, ?)");
  Query Mention(Query::Later, Into.handle(),
                "INSERT INTO stored_symbols(id, mangled) VALUES(?, ?)");
  std::string Targets;
  for (auto [Position, S, Name] : llvm::enumerate(Rows.Symbols, Rows.Names)) {
    Hash Id = FirstId + Position;
    if (S.Link == Linkage::Undefined) {
      if (Error Problem = Mention.run(Id, S.Name))
        return Problem;
      continue;
    }
    Targets = "[";
    for (SymbolIndex Target : S.Edges)
      Targets.append(Targets.size() > 1, ',').append(std::to_string(Target));
    Targets += ']';
    if (Error Problem = Definition.run(
            Id, S.Name, Name.empty() || Name == S.Name ? Null : StringRef(Name),
            wordFor(S.Kind), wordFor(S.Link),
            S.Line ? StringRef(Rows.Files[S.File]) : Null, Hash{S.Line}, S.Body,
            Targets))
      return Problem;
  }
  return Error::success();
}

Error putUnit(Index &Into, const UnitRows &Rows) {
  const IndexedUnit &Unit = Rows.Unit;
  if (Error Problem = Query(Into.handle(),
                            "DELETE FROM stored_units "
                            "WHERE object = ? AND (source = ? OR ?)",
                            Unit.Object, Unit.Source, Hash{Unit.Stamp != 0})
                          .error())
    return Problem;
  if (Error Problem =
          Query(Into.handle(),
                "INSERT INTO stored_units VALUES(NULL, ?, ?, ?, ?, ?)",
                Unit.Object, Unit.Source, Unit.Key, Unit.Stamp,
                Blob{sealCommand(Unit.Command)})
              .error())
    return Problem;
  Hash Id = sqlite3_last_insert_rowid(Into.handle());
  return putSymbols(Into, Id << 32, Rows);
}

Error removeUnit(Index &From, const IndexedUnit &Unit) {
  return Query(From.handle(),
               "DELETE FROM stored_units "
               "WHERE object = ? AND source = ? AND key = ?",
               Unit.Object, Unit.Source, Unit.Key)
      .error();
}

Error restampUnit(Index &In, const IndexedUnit &Unit) {
  return Query(In.handle(),
               "UPDATE stored_units SET stamp = ?1, command = NULL "
               "WHERE object = ? AND key = ? AND stamp != ?1",
               Unit.Stamp, Unit.Object, Unit.Key)
      .error();
}

} // namespace tia
