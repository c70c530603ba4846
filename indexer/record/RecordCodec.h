// A record on disk is one frame (Frame.h) with the magic "TIAR". In format 2 it
// wraps these, so that a reader unpacks only what it needs:
//
//   "TIAH"  the fields of Record.h, in the order that RecordCodec.cpp lists
//   "TIAO"  the symbols without their names (Outline.h)
//   "TIAN"  their names
//   "TIAD"  Record::Declarations, unless that is empty
//
// In format 1 it holds all the fields itself.
#ifndef TIA_INDEXER_RECORD_RECORDCODEC_H
#define TIA_INDEXER_RECORD_RECORDCODEC_H

#include "indexer/record/Record.h"

namespace tia {

constexpr llvm::StringLiteral RecordMagic = "TIAR";
constexpr uint32_t RecordFormatVersion = 2;

inline bool isCurrentRecord(const Frame &Packed) {
  return Packed.Magic == RecordMagic && Packed.Version == RecordFormatVersion;
}

enum class RecordParts : uint8_t { All, WithoutDeclarations };

/// Fails for a part of more than MaxRecordSize.
Expected<std::string> encodeRecord(const Record &Unit,
                                   RecordParts Parts = RecordParts::All);

/// Every index in the result is in range, whatever the input. Without an Owner
/// of Packed's bytes, the record makes a copy of them.
Expected<Record> decodeRecord(const Frame &Packed,
                              RecordParts Parts = RecordParts::All,
                              Lifeline Owner = nullptr);

/// Equal for a record and for its frame, declarations aside. It is much quicker
/// than decoding. Nothing for a frame that is damaged or of another format.
Hash contentKey(const Record &Unit);
std::optional<Hash> contentKey(const Frame &Packed);

} // namespace tia

#endif
