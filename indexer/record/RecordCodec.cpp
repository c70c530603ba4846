#include "indexer/record/RecordCodec.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

static void fields(auto &Visit, Is<Initializer> auto &I) {
  Visit(I.Symbol, I.Priority, I.AtExit);
}
static void fields(auto &Visit, Is<Registration> auto &R) {
  Visit(R.Kind, R.Suite, R.Name, R.Symbol);
}
static void fields(auto &Visit, Is<Marker> auto &M) {
  Visit(M.Kind, M.Argument, M.Symbol);
}

static void fields(auto &Visit, Is<SymbolSummary> auto &S) {
  uint32_t Mark = OutlineMark;
  Visit(S.Count, Mark, S.AllTraits, S.Escapes, S.Unhashable);
}

static void headFields(auto &Visit, Is<Record> auto &R,
                       SymbolSummary &Symbols) {
  Visit(R.HashVersion, R.Compiler, R.WorkingDirectory, R.BuildDirectory,
        R.Options, R.Files, Symbols, R.Initializers, R.Registrations, R.Markers,
        R.Paths, R.Literals);
}

static bool headIsInRange(const Record &Unit) {
  auto HasSymbol = [&](const auto &Item) {
    return Item.Symbol < Unit.Symbols.size();
  };
  return !Unit.Files.empty() && llvm::all_of(Unit.Initializers, HasSymbol) &&
         llvm::all_of(Unit.Registrations, HasSymbol) &&
         llvm::all_of(Unit.Markers, HasSymbol);
}

Expected<std::string> encodeRecord(const Record &Unit, RecordParts Parts) {
  SymbolSummary Summary;
  Expected<std::string> Symbols = Unit.Symbols.encode(Summary);
  if (!Symbols)
    return Symbols.takeError();
  FieldWriter Head;
  headFields(Head, Unit, Summary);
  if (std::max(Head.Bytes.size(), Unit.Declarations.size()) > MaxRecordSize)
    return overLimit(MaxRecordSize);
  std::string Inner = packFrame("TIAH", 1, Head.Bytes) + *Symbols;
  if (Parts == RecordParts::All && !Unit.Declarations.empty())
    Inner += packFrame("TIAD", 1, Unit.Declarations);
  return wrapFrames(RecordMagic, RecordFormatVersion, Inner);
}

Expected<Record> decodeRecord(Frame Packed, RecordParts Parts,
                              BufferOwner Owner) {
  if (Packed.Magic != RecordMagic)
    return failure("it is not a record");
  if (Packed.Version != RecordFormatVersion)
    return failure("it has record format " + Twine(Packed.Version) +
                   ", and this tia reads up to format " +
                   Twine(RecordFormatVersion));
  if (!Owner) {
    auto Copy = std::make_shared<std::string>(Packed.Bytes);
    Packed.Bytes = *Copy;
    Owner = std::move(Copy);
  }
  Expected<std::vector<Frame>> Unwrapped = unwrapFrames(Packed);
  if (!Unwrapped)
    return Unwrapped.takeError();
  ArrayRef<Frame> Inner = *Unwrapped;
  if (Inner.size() < 3)
    return failure("it is damaged");
  auto Head = unpackFrame(Inner[0], MaxRecordSize);
  if (!Head)
    return Head.takeError();
  Record Unit{.Key = Packed.Key};
  FieldReader In(*Head);
  SymbolSummary Summary;
  headFields(In, Unit, Summary);
  if (!In.succeeded())
    return In.problem();
  // Each symbol has a hash, which does not compress.
  if (Summary.Count > Inner[1].Bytes.size())
    return failure("it is damaged");
  Bounds Limits{Summary.Count, static_cast<uint32_t>(Unit.Files.size()),
                static_cast<uint32_t>(Unit.Paths.size())};
  Unit.Symbols = {Inner[1], Inner[2], Summary, Limits, Owner};
  if (!headIsInRange(Unit))
    return failure("it is damaged");
  if (Inner.size() == 3)
    return Unit;
  if (Parts == RecordParts::WithoutDeclarations) {
    Unit.PackedDeclarations = Inner[3];
    Unit.Owner = std::move(Owner);
    return Unit;
  }
  auto Declarations = unpackFrame(Inner[3], MaxRecordSize);
  if (!Declarations)
    return Declarations.takeError();
  Unit.Declarations = Declarations->str();
  return Unit;
}

} // namespace tia
