// A hash that is wide enough to stand for all that a test depends on.
#ifndef TIA_SELECTOR_MODEL_DIGEST_H
#define TIA_SELECTOR_MODEL_DIGEST_H

#include "support/Basics.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

struct Digest {
  /// Depends on the order of the words.
  static Digest of(ArrayRef<Hash> Words) {
    auto [Low, High] =
        llvm::xxh3_128bits({reinterpret_cast<const uint8_t *>(Words.data()),
                            Words.size() * sizeof(Hash)});
    return {Low, High};
  }
  /// A sum does not depend on the order of its terms.
  Digest &operator+=(Digest More) {
    Low += More.Low;
    High += More.High;
    return *this;
  }
  auto operator<=>(const Digest &) const = default;

  /// 32 digits.
  std::string hex() const {
    return llvm::utohexstr(High, /*LowerCase=*/true, 16) +
           llvm::utohexstr(Low, /*LowerCase=*/true, 16);
  }

  uint64_t Low = 0, High = 0;
};

} // namespace tia

#endif
