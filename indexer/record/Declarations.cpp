#include "indexer/record/Declarations.h"
#include "indexer/record/Fields.h"
#include "llvm/ADT/STLExtras.h"

namespace tia::dead {

static void fields(auto &Visit, Is<Extent> auto &E) {
  Visit(E.File, E.Line, E.FirstLine, E.LastLine, E.IsDefinition);
}
static void fields(auto &Visit, Is<Uses> auto &U) {
  Visit(U.Entities, U.Words);
}
static void fields(auto &Visit, Is<Entity> auto &E) {
  Visit(E.Name, E.Words, E.Kind, E.Lives, E.Parent, E.IsPrivate, E.IsTemplate,
        E.Referenced, E.Extents, E.Used);
}
static void fields(auto &Visit, Is<ScannedFile> auto &F) {
  Visit(F.File, F.Words, F.IsPlain, F.HasIncludes);
}
static void fields(auto &Visit, Is<Declarations> auto &D) {
  Visit(D.Words, D.Entities, D.Loose, D.Files);
}

static bool isSound(const Declarations &Found, size_t Files) {
  using llvm::all_of;
  auto IsWord = [&](uint32_t I) { return I < Found.Words.size(); };
  auto IsEntity = [&](uint32_t I) { return I < Found.Entities.size(); };
  auto AreUses = [&](const Uses &U) {
    return all_of(U.Entities, IsEntity) && all_of(U.Words, IsWord);
  };
  auto IsExtent = [&](const Extent &E) {
    return E.File < Files && 0 < E.FirstLine && E.FirstLine <= E.Line &&
           E.Line <= E.LastLine;
  };
  // A parent comes first, so parents form no cycle.
  for (auto [Index, E] : llvm::enumerate(Found.Entities))
    if (E.Parent > Index || E.Extents.empty() || !all_of(E.Extents, IsExtent) ||
        !all_of(E.Words, IsWord) || !AreUses(E.Used))
      return false;
  return AreUses(Found.Loose) && all_of(Found.Files, [&](const ScannedFile &F) {
           return F.File < Files;
         });
}

std::string encodeDeclarations(const Declarations &Found) {
  FieldWriter Writer;
  Writer(DeclarationsVersion, Found);
  return std::move(Writer.Bytes);
}

Expected<Declarations> decodeDeclarations(const Record &Unit) {
  llvm::SmallString<0> Unpacked;
  if (Unit.Owner)
    if (Error Failed = unpackFrame(Unit.PackedDeclarations, MaxRecordSize)
                           .moveInto(Unpacked))
      return Failed;
  StringRef Bytes = Unit.Owner ? Unpacked.str() : StringRef(Unit.Declarations);
  if (!Bytes.consume_front(toBytes(DeclarationsVersion)))
    return failure("another version of the plugin made it");
  Declarations Found;
  if (!fromBytes(Bytes, Found) || !isSound(Found, Unit.Files.size()))
    return failure("it is damaged");
  return Found;
}

} // namespace tia::dead
