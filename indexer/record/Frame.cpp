#include "indexer/record/Frame.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"

namespace tia {

using namespace llvm::support::endian;
namespace zstd = llvm::compression::zstd;

constexpr size_t HeaderSize = 24;

static std::string frameOf(StringRef Magic, uint32_t Version, StringRef Content,
                           StringRef Stored) {
  std::string Bytes = Magic.str();
  Bytes.resize(HeaderSize);
  write32le(&Bytes[4], Version);
  write64le(&Bytes[8], hashOf(Content));
  write32le(&Bytes[16], Content.size());
  write32le(&Bytes[20], Stored.size());
  Bytes += Stored;
  return Bytes;
}

std::string packFrame(StringRef Magic, uint32_t Version, StringRef Content) {
  llvm::SmallVector<uint8_t, 0> Packed;
  zstd::compress(llvm::arrayRefFromStringRef(Content), Packed,
                 zstd::BestSpeedCompression);
  return frameOf(Magic, Version, Content, llvm::toStringRef(Packed));
}

std::string wrapFrames(StringRef Magic, uint32_t Version, StringRef Inner) {
  return frameOf(Magic, Version, Inner, Inner);
}

Error overLimit(size_t Limit) {
  return failure("it is larger than the limit of " + Twine(Limit >> 20) +
                 " MiB");
}

Expected<std::vector<Frame>> unwrapFrames(const Frame &Outer) {
  StringRef Inner = Outer.Bytes.substr(HeaderSize);
  if (Inner.size() != Outer.ContentSize || hashOf(Inner) != Outer.Key)
    return failure("it is damaged");
  return splitFrames(Inner);
}

Expected<std::vector<Frame>> splitFrames(StringRef Bytes) {
  std::vector<Frame> Frames;
  while (!Bytes.empty()) {
    if (!StringRef("TIA").starts_with(Bytes.take_front(3)))
      return failure("it is not in tia's format");
    if (Bytes.size() < HeaderSize ||
        Bytes.size() - HeaderSize < read32le(Bytes.data() + 20))
      return failure("it is truncated");
    const char *Header = Bytes.data();
    Frames.push_back({Bytes.take_front(4), read32le(Header + 4),
                      read64le(Header + 8), read32le(Header + 16),
                      Bytes.take_front(HeaderSize + read32le(Header + 20))});
    Bytes = Bytes.drop_front(Frames.back().Bytes.size());
  }
  return Frames;
}

Expected<llvm::SmallString<0>> unpackFrame(const Frame &Packed, size_t Limit) {
  if (Packed.ContentSize > Limit)
    return overLimit(Limit);
  // Left uninitialised, so that a false size in the header touches no memory.
  size_t Size = Packed.ContentSize;
  llvm::SmallString<0> Content;
  Content.resize_for_overwrite(Size);
  ArrayRef Input = llvm::arrayRefFromStringRef(Packed.Bytes.substr(HeaderSize));
  if (llvm::errorToBool(zstd::decompress(
          Input, reinterpret_cast<uint8_t *>(Content.data()), Size)) ||
      Size != Packed.ContentSize || hashOf(Content) != Packed.Key)
    return failure("it is damaged");
  return Content;
}

} // namespace tia
