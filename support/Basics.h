// The few names that every part of tia uses.
#ifndef TIA_SUPPORT_BASICS_H
#define TIA_SUPPORT_BASICS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/xxhash.h"
#include <cstdint>
#include <string>
#include <vector>

namespace tia {

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

using Hash = uint64_t;
using Strings = std::vector<std::string>;

inline Hash hashOf(StringRef Bytes) {
  return llvm::xxh3_64bits(ArrayRef(Bytes.bytes_begin(), Bytes.size()));
}

/// Depends on the order of its arguments.
inline Hash combine(Hash First, Hash Second) {
  const Hash Both[] = {First, Second};
  return hashOf(StringRef(reinterpret_cast<const char *>(Both), sizeof(Both)));
}

Hash hashOfTexts(const auto &Texts) {
  Hash Result = 0;
  for (StringRef Text : Texts)
    Result = combine(Result, hashOf(Text));
  return Result;
}
inline Hash hashOf(const Strings &Texts) { return hashOfTexts(Texts); }

inline Error failure(const Twine &Message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), Message);
}

} // namespace tia

#endif
