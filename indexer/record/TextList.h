// Strings in one block of memory, in the form that Fields.h gives a list. A
// large build has half a million of them, and most commands read few.
#ifndef TIA_INDEXER_RECORD_TEXTLIST_H
#define TIA_INDEXER_RECORD_TEXTLIST_H

#include "support/Basics.h"
#include "llvm/ADT/iterator.h"
#include "llvm/Support/LEB128.h"

namespace tia {

class TextList {
public:
  class Iterator
      : public llvm::iterator_facade_base<Iterator, std::forward_iterator_tag,
                                          StringRef, ptrdiff_t,
                                          const StringRef *, StringRef> {
  public:
    explicit Iterator(const char *At = nullptr) : At(At) {}
    StringRef operator*() const {
      unsigned Digits = 0;
      size_t Size =
          llvm::decodeULEB128(reinterpret_cast<const uint8_t *>(At), &Digits);
      return {At + Digits, Size};
    }
    Iterator &operator++() {
      At = (**this).end();
      return *this;
    }
    bool operator==(const Iterator &Other) const { return At == Other.At; }

  private:
    const char *At;
  };

  TextList() = default;
  explicit TextList(const Strings &Texts) {
    for (StringRef Text : Texts)
      add(Text);
  }

  void add(StringRef Text) {
    uint8_t Digits[10];
    Bytes.append(Digits, Digits + llvm::encodeULEB128(Text.size(), Digits));
    Bytes += Text;
    ++Count;
  }
  Iterator begin() const { return Iterator(Bytes.data()); }
  Iterator end() const { return Iterator(Bytes.data() + Bytes.size()); }
  Strings strings() const { return {begin(), end()}; }
  /// False only if none of them contains C.
  bool mayContain(char C) const { return StringRef(Bytes).contains(C); }
  bool operator==(const TextList &) const = default;

private:
  friend class FieldReader;
  friend class FieldWriter;

  uint32_t Count = 0;
  /// The size of each, and its bytes.
  std::string Bytes;
};

inline Hash hashOf(const TextList &Texts) { return hashOfTexts(Texts); }

} // namespace tia

#endif
