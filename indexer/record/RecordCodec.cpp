#include "indexer/record/RecordCodec.h"
#include "indexer/record/SourceFileFields.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

static void fields(auto &Visit, Is<Symbol> auto &S) {
  Visit(S.Name, S.Link);
  if (S.Link != Linkage::Undefined)
    Visit(S.Kind, S.Body, S.AssertionLines, S.OtherLines, S.Unhashable, S.File,
          S.Line, S.Section, S.Edges, S.Paths);
}
static void fields(auto &Visit, Is<Initializer> auto &I) {
  Visit(I.Symbol, I.Priority, I.AtExit);
}
static void fields(auto &Visit, Is<Registration> auto &R) {
  Visit(R.Kind, R.Suite, R.Name, R.Symbol);
}
static void fields(auto &Visit, Is<Marker> auto &M) {
  Visit(M.Kind, M.Argument, M.Symbol);
}
static void fields(auto &Visit, Is<Record> auto &R) {
  Visit(R.HashVersion, R.Compiler, R.WorkingDirectory, R.BuildDirectory,
        R.Options, R.Files, R.Symbols, R.Initializers, R.Registrations,
        R.Markers, R.Paths, R.Literals, R.Declarations);
}

static bool indicesAreInRange(const Record &Unit) {
  auto IsSymbol = [&](SymbolIndex I) { return I < Unit.Symbols.size(); };
  auto IsPath = [&](uint32_t I) { return I < Unit.Paths.size(); };
  auto HasSymbol = [&](const auto &Item) { return IsSymbol(Item.Symbol); };
  auto IsSound = [&](const Symbol &S) {
    return S.File < Unit.Files.size() && llvm::all_of(S.Edges, IsSymbol) &&
           llvm::all_of(S.Paths, IsPath);
  };
  return !Unit.Files.empty() && llvm::all_of(Unit.Symbols, IsSound) &&
         llvm::all_of(Unit.Initializers, HasSymbol) &&
         llvm::all_of(Unit.Registrations, HasSymbol) &&
         llvm::all_of(Unit.Markers, HasSymbol);
}

Expected<std::string> encodeRecord(const Record &Unit) {
  std::string Content = toBytes(Unit);
  if (Content.size() > MaxRecordSize)
    return failure("its record is larger than the limit of " +
                   Twine(MaxRecordSize >> 20) + " MiB");
  return packFrame(RecordMagic, RecordFormatVersion, Content);
}

Expected<Record> decodeRecord(const Frame &Packed) {
  if (Packed.Magic != RecordMagic)
    return failure("it is not a record");
  if (Packed.Version != RecordFormatVersion)
    return failure("it has record format " + Twine(Packed.Version) +
                   ", and this tia reads format " + Twine(RecordFormatVersion));
  Expected<std::string> Content = unpackFrame(Packed, MaxRecordSize);
  if (!Content)
    return Content.takeError();
  Record Unit;
  if (!fromBytes(*Content, Unit) || !indicesAreInRange(Unit))
    return failure("it is damaged");
  return Unit;
}

} // namespace tia
