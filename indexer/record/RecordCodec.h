// A record on disk is one frame (Frame.h) with the magic "TIAR", holding the
// fields of Record.h in the order that RecordCodec.cpp lists.
#ifndef TIA_INDEXER_RECORD_RECORDCODEC_H
#define TIA_INDEXER_RECORD_RECORDCODEC_H

#include "indexer/record/Frame.h"
#include "indexer/record/Record.h"

namespace tia {

constexpr llvm::StringLiteral RecordMagic = "TIAR";
constexpr uint32_t RecordFormatVersion = 1;
/// Before compression.
constexpr size_t MaxRecordSize = size_t{256} << 20;

/// Fails for a record of more than MaxRecordSize.
Expected<std::string> encodeRecord(const Record &Unit);

/// Every index in the result is in range, whatever the input.
Expected<Record> decodeRecord(const Frame &Packed);

} // namespace tia

#endif
