#include "indexer/record/RecordCodec.h"
#include "indexer/record/SourceFileFields.h"
#include "llvm/ADT/STLExtras.h"

namespace tia {

/// Format 1 only.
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

static void fields(auto &Visit, Is<Synopsis> auto &S) {
  Visit(S.Count, S.NamedBy, S.AllTraits, S.Escapes, S.Unhashable);
}

static void headFields(auto &Visit, Is<Record> auto &R, auto &Symbols) {
  Visit(R.HashVersion, R.Compiler, R.WorkingDirectory, R.BuildDirectory,
        R.Options, R.Files, Symbols, R.Initializers, R.Registrations, R.Markers,
        R.Paths, R.Literals);
}

static Bounds boundsOf(const Record &Unit, size_t Symbols) {
  return {static_cast<uint32_t>(Symbols),
          static_cast<uint32_t>(Unit.Files.size()),
          static_cast<uint32_t>(Unit.Paths.size())};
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
  Synopsis Summary;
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

Hash contentKey(const Record &Unit) {
  const Synopsis Summary = Unit.Symbols.synopsis();
  FieldWriter Head;
  Head.Bytes.reserve(1 << 13);
  headFields(Head, Unit, Summary);
  return combine(hashOf(Head.Bytes), Unit.Symbols.identity());
}

std::optional<Hash> contentKey(const Frame &Packed) {
  auto Inner = isCurrentRecord(Packed)
                   ? llvm::expectedToOptional(unwrapFrames(Packed))
                   : std::nullopt;
  if (!Inner || Inner->size() < 3)
    return std::nullopt;
  return combine((*Inner)[0].Key, combine((*Inner)[1].Key, (*Inner)[2].Key));
}

static Error decodeFormat1(const Frame &Packed, Record &Unit) {
  auto Content = unpackFrame(Packed, MaxRecordSize);
  if (!Content)
    return Content.takeError();
  FieldReader In(*Content);
  std::vector<Symbol> &Symbols = Unit.Symbols.edit();
  headFields(In, Unit, Symbols);
  In(Unit.Declarations);
  if (!In.succeeded() ||
      !decodeOutline(encodeOutline(Symbols), boundsOf(Unit, Symbols.size())))
    return failure("it is damaged");
  return Error::success();
}

static Error decodeFormat2(Frame Packed, RecordParts Parts, Lifeline Owner,
                           Record &Unit) {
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
  FieldReader In(*Head);
  Synopsis Summary;
  headFields(In, Unit, Summary);
  // Each symbol has a hash, which does not compress.
  if (!In.succeeded() || Summary.Count > Inner[1].Bytes.size())
    return failure("it is damaged");
  Unit.Symbols = {Inner[1], Inner[2], Summary, boundsOf(Unit, Summary.Count),
                  std::move(Owner)};
  if (Parts == RecordParts::WithoutDeclarations || Inner.size() == 3)
    return Error::success();
  auto Declarations = unpackFrame(Inner[3], MaxRecordSize);
  if (!Declarations)
    return Declarations.takeError();
  Unit.Declarations = Declarations->str();
  return Error::success();
}

Expected<Record> decodeRecord(const Frame &Packed, RecordParts Parts,
                              Lifeline Owner) {
  if (Packed.Magic != RecordMagic)
    return failure("it is not a record");
  if (Packed.Version == 0 || Packed.Version > RecordFormatVersion)
    return failure("it has record format " + Twine(Packed.Version) +
                   ", and this tia reads up to format " +
                   Twine(RecordFormatVersion));
  Record Unit{.Key = Packed.Key, .Format = Packed.Version};
  if (Error Failed = Packed.Version == 1
                         ? decodeFormat1(Packed, Unit)
                         : decodeFormat2(Packed, Parts, std::move(Owner), Unit))
    return Failed;
  if (!headIsInRange(Unit))
    return failure("it is damaged");
  return Unit;
}

} // namespace tia
