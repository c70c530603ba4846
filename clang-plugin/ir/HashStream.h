// Collects the input of one hash.
#ifndef TIA_CLANG_PLUGIN_IR_HASHSTREAM_H
#define TIA_CLANG_PLUGIN_IR_HASHSTREAM_H

#include "support/Basics.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/SmallVector.h"

namespace tia {

/// Each field is one word. Callers put a tag or a count before whatever varies
/// in shape, so that two different things never give the same words.
class HashStream {
public:
  template <class... Ts> void add(const Ts &...Fields) { (word(Fields), ...); }
  template <class Range> void addAll(const Range &Fields) {
    add(std::size(Fields));
    for (const auto &Field : Fields)
      add(Field);
  }
  /// 0 when nothing was added.
  Hash finish() const {
    if (Words.empty())
      return 0;
    return hashOf(StringRef(reinterpret_cast<const char *>(Words.data()),
                            Words.size_in_bytes()));
  }

private:
  template <class T> void word(const T &Field) {
    if constexpr (std::is_same_v<T, llvm::APInt>)
      addAll(ArrayRef(Field.getRawData(), Field.getNumWords()));
    else if constexpr (std::is_convertible_v<T, StringRef>)
      Words.push_back(hashOf(StringRef(Field)));
    else
      Words.push_back(static_cast<uint64_t>(Field));
  }

  llvm::SmallVector<uint64_t, 128> Words;
};

} // namespace tia

#endif
