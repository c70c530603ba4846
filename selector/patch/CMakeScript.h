// The commands of a CMake script as they are written. No variable is expanded.
#ifndef TIA_SELECTOR_PATCH_CMAKESCRIPT_H
#define TIA_SELECTOR_PATCH_CMAKESCRIPT_H

#include "support/Basics.h"

namespace tia::dead {

struct CMakeCall {
  /// In lower case.
  std::string Name;
  /// Parts of the script, with their quotes.
  std::vector<StringRef> Arguments;
};

std::vector<CMakeCall> readCMakeCalls(StringRef Script);

/// What to put in the place of Line, of which Argument is a part.
std::string withoutArgument(StringRef Line, StringRef Argument);

} // namespace tia::dead

#endif
