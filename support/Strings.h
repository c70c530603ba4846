// What LLVM's functions for strings lack. The launcher uses it too, so it needs
// no library.
#ifndef TIA_SUPPORT_STRINGS_H
#define TIA_SUPPORT_STRINGS_H

#include "support/Basics.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

inline std::string replaceAll(StringRef Text, StringRef Old, StringRef New) {
  return llvm::join(llvm::split(Text, Old), New);
}

/// For `exec`. They point into Words, and end with null.
inline std::vector<char *> pointersTo(const Strings &Words) {
  std::vector<char *> Pointers;
  Pointers.reserve(Words.size() + 1);
  for (const std::string &Word : Words)
    Pointers.push_back(const_cast<char *>(Word.c_str()));
  Pointers.push_back(nullptr);
  return Pointers;
}

} // namespace tia

#endif
