// Which test file is named after which source.
#ifndef TIA_SELECTOR_SELECT_CONVENTION_H
#define TIA_SELECTOR_SELECT_CONVENTION_H

#include "support/Basics.h"

namespace tia {

/// Equal for `src/ring_buffer.h` and `RingBuffer.cpp`.
std::string topicOf(StringRef Path);

/// The topic that `foo_test.cpp`, `test_foo.cpp`, `FooTest.cpp` and the like
/// test. Empty for any other file.
std::string topicTestedBy(StringRef Path);

} // namespace tia

#endif
