// The envelope around each record and each part of a snapshot. Frames follow
// each other without padding, which is how a linker joins `.tia` sections.
//
//   4 bytes  magic, which says what is inside
//   4 bytes  format version of the content
//   8 bytes  key: xxh3 of the content
//   4 bytes  size of the content
//   4 bytes  size of the content after zstd
//   ...      the content after zstd
//
// Numbers are little-endian. A frame that wraps other frames holds them as they
// are, without zstd.
#ifndef TIA_INDEXER_RECORD_FRAME_H
#define TIA_INDEXER_RECORD_FRAME_H

#include "support/Basics.h"
#include "llvm/ADT/SmallString.h"
#include <memory>

namespace tia {

/// Keeps alive the bytes that frames point into.
using BufferOwner = std::shared_ptr<const void>;

/// A view into bytes that somebody else owns.
struct Frame {
  StringRef Magic;
  uint32_t Version = 0;
  Hash Key = 0;
  uint32_t ContentSize = 0;
  /// The whole frame, header included.
  StringRef Bytes;
};

std::string packFrame(StringRef Magic, uint32_t Version, StringRef Content);

std::string wrapFrames(StringRef Magic, uint32_t Version, StringRef Inner);

/// Reads headers only.
Expected<std::vector<Frame>> splitFrames(StringRef Bytes);

/// Refuses content of more than Limit bytes before it allocates any.
Expected<llvm::SmallString<0>> unpackFrame(const Frame &Packed, size_t Limit);

/// Checks all their bytes without unpacking any.
Expected<std::vector<Frame>> unwrapFrames(const Frame &Outer);

Error overLimit(size_t Limit);

} // namespace tia

#endif
