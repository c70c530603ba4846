#include "selector/select/Convention.h"
#include "indexer/systems/CompileCommands.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tia {

static std::string lettersOf(StringRef Name) {
  std::string Letters = Name.lower();
  llvm::erase_if(Letters, [](char C) { return StringRef("_-.").contains(C); });
  return Letters;
}

std::string topicOf(StringRef Path) {
  return lettersOf(llvm::sys::path::stem(Path));
}

std::string topicTestedBy(StringRef Path) {
  if (!isSourceFile(Path))
    return "";
  StringRef Name = llvm::sys::path::stem(Path);
  // `latest.cpp` and `testament.cpp` are no tests.
  auto StartsWord = [&](size_t At) {
    return At > 0 && At < Name.size() &&
           (llvm::isUpper(Name[At]) || !llvm::isAlnum(Name[At]) ||
            !llvm::isAlnum(Name[At - 1]));
  };
  for (StringRef Word : {"unittests", "unittest", "unit_tests", "unit_test",
                         "tests", "test", "spec", "tst", "t"}) {
    if (Name.ends_with_insensitive(Word) &&
        StartsWord(Name.size() - Word.size()))
      return lettersOf(Name.drop_back(Word.size()));
    if (Word.size() > 1 && Name.starts_with_insensitive(Word) &&
        StartsWord(Word.size()))
      return lettersOf(Name.drop_front(Word.size()));
  }
  return "";
}

} // namespace tia
