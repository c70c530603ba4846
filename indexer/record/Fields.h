// Turns plain structs into bytes and back.
//
// A struct takes part through one function that lists its fields in order and
// serves both directions:
//
//   void fields(auto &Visit, Is<Point> auto &P) { Visit(P.X, P.Y); }
//
// 32-bit numbers, booleans and enums are ULEB128; 64-bit numbers are eight
// little-endian bytes; strings and vectors are a count and their elements.
#ifndef TIA_INDEXER_RECORD_FIELDS_H
#define TIA_INDEXER_RECORD_FIELDS_H

#include "support/Basics.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/LEB128.h"
#include <type_traits>

namespace tia {

template <class T, class Plain>
concept Is = std::is_same_v<std::remove_const_t<T>, Plain>;

class FieldWriter {
public:
  template <class... Ts> void operator()(const Ts &...Values) {
    (write(Values), ...);
  }
  std::string Bytes;

private:
  void write(uint32_t Value) {
    if (Value < 0x80)
      return Bytes.push_back(static_cast<char>(Value));
    uint8_t Buffer[5];
    unsigned Size = llvm::encodeULEB128(Value, Buffer);
    Bytes.append(reinterpret_cast<const char *>(Buffer), Size);
  }
  void write(uint64_t Value) {
    char Buffer[8];
    llvm::support::endian::write64le(Buffer, Value);
    Bytes.append(Buffer, sizeof(Buffer));
  }
  void write(StringRef Text) {
    write(static_cast<uint32_t>(Text.size()));
    Bytes += Text;
  }
  void write(const std::string &Text) { write(StringRef(Text)); }
  template <class T> void write(const std::vector<T> &Values) {
    write(static_cast<uint32_t>(Values.size()));
    for (const T &Value : Values)
      write(Value);
  }
  template <class T> void write(const T &Value) {
    if constexpr (std::is_enum_v<T> || std::is_same_v<T, bool>)
      write(static_cast<uint32_t>(Value));
    else
      fields(*this, Value);
  }
};

/// Accepts any bytes: it never reads past them, and memory grows only with
/// what it has really read. An enum needs a `Last` enumerator. A value above it
/// is refused, so an enum may grow at its end without a new format version.
class FieldReader {
public:
  explicit FieldReader(StringRef Bytes) : Rest(Bytes) {}
  template <class... Ts> void operator()(Ts &...Values) { (read(Values), ...); }
  /// Whether all bytes were read and all made sense.
  bool succeeded() const { return !Failed && Rest.empty(); }
  /// Why it has not succeeded.
  Error problem() const {
    return failure(HasUnknownKind ? "it holds a kind of fact that only a later "
                                    "tia knows"
                                  : "it is damaged");
  }

private:
  void fail() {
    Failed = true;
    Rest = {};
  }
  uint32_t number(uint32_t Most) {
    unsigned Size = 0;
    const char *Problem = nullptr;
    // LLVM's decoder shifts out of range on a longer run of padding.
    StringRef Digits = Rest.take_front(5);
    uint64_t Value = Digits.empty()
                         ? 0
                         : llvm::decodeULEB128(Digits.bytes_begin(), &Size,
                                               Digits.bytes_end(), &Problem);
    if (Size == 0 || Problem || Value > Most) {
      fail();
      return 0;
    }
    Rest = Rest.drop_front(Size);
    return static_cast<uint32_t>(Value);
  }
  StringRef take(size_t Size) {
    if (Size > Rest.size())
      fail();
    StringRef Taken = Rest.take_front(Size);
    Rest = Rest.drop_front(Taken.size());
    return Taken;
  }
  void read(uint32_t &Value) { Value = number(UINT32_MAX); }
  void read(bool &Value) { Value = number(1) != 0; }
  void read(uint64_t &Value) {
    StringRef Bytes = take(8);
    Value = Failed ? 0 : llvm::support::endian::read64le(Bytes.data());
  }
  void read(std::string &Text) { Text = take(number(UINT32_MAX)); }
  /// It points into the bytes.
  void read(StringRef &Text) { Text = take(number(UINT32_MAX)); }
  template <class T> void read(std::vector<T> &Values) {
    uint32_t Count = number(UINT32_MAX);
    Values.clear();
    Values.reserve(std::min<size_t>({Count, Rest.size(), 1 << 16}));
    for (; Count > 0 && !Failed; --Count)
      read(Values.emplace_back());
  }
  template <class T> void read(T &Value) {
    if constexpr (std::is_enum_v<T>) {
      uint32_t Number = number(UINT32_MAX);
      if (Number > static_cast<uint32_t>(T::Last)) {
        HasUnknownKind = true;
        fail();
      }
      Value = static_cast<T>(Failed ? 0 : Number);
    } else {
      fields(*this, Value);
    }
  }

  StringRef Rest;
  bool Failed = false;
  bool HasUnknownKind = false;
};

template <class T> std::string toBytes(const T &Value) {
  FieldWriter Writer;
  Writer(Value);
  return std::move(Writer.Bytes);
}

template <class T> bool fromBytes(StringRef Bytes, T &Value) {
  FieldReader Reader(Bytes);
  Reader(Value);
  return Reader.succeeded();
}

} // namespace tia

#endif
