// llvm::cantFail checks nothing in a release build.
#ifndef TIA_TESTS_UNIT_MUST_H
#define TIA_TESTS_UNIT_MUST_H

#include "support/Basics.h"
#include <stdexcept>

namespace tia {

inline void must(Error Result) {
  if (Result)
    throw std::runtime_error(toString(std::move(Result)));
}

template <class T> T must(Expected<T> Result) {
  must(Result.takeError());
  return std::move(*Result);
}

} // namespace tia

#endif
