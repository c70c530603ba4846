// A record on disk is one frame (Frame.h) with the magic "TIAR". It
// wraps these, so that a reader unpacks only what it needs:
//
//   "TIAH"  the fields of Record.h, in the order that RecordCodec.cpp lists
//   "TIAO"  the symbols without their names (Outline.h)
//   "TIAN"  their names
//   "TIAD"  Record::Declarations, unless that is empty
#ifndef TIA_INDEXER_RECORD_RECORDCODEC_H
#define TIA_INDEXER_RECORD_RECORDCODEC_H

#include "indexer/record/Fields.h"
#include "indexer/record/Record.h"

namespace tia {

constexpr llvm::StringLiteral RecordMagic = "TIAR";
constexpr uint32_t RecordFormatVersion = 2;

void fields(auto &Visit, Is<SourceFile> auto &F) { Visit(F.Path, F.Content); }

enum class RecordParts : uint8_t { All, WithoutDeclarations };

/// Fails for a part of more than MaxRecordSize.
Expected<std::string> encodeRecord(const Record &Unit,
                                   RecordParts Parts = RecordParts::All);

/// Every index in the result is in range, whatever the input. Without an Owner
/// of Packed's bytes, the record makes a copy of them.
Expected<Record> decodeRecord(Frame Packed,
                              RecordParts Parts = RecordParts::All,
                              BufferOwner Owner = nullptr);

} // namespace tia

#endif
