#include "clang-plugin/ir/Assembly.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

static bool isNamePart(char C) { return llvm::isAlnum(C) || C == '_'; }

std::vector<StringRef> namesInAssembly(StringRef Text) {
  std::vector<StringRef> Names;
  while (!(Text = Text.drop_until(isNamePart)).empty()) {
    StringRef Word = Text.take_while(isNamePart);
    if (!llvm::isDigit(Word.front()))
      Names.push_back(Word);
    Text = Text.drop_front(Word.size());
  }
  return Names;
}

std::vector<StringRef> filesInAssembly(StringRef Text) {
  std::vector<StringRef> Files;
  for (StringRef Directive : {".incbin", ".include"})
    for (StringRef Rest = Text; Rest.contains(Directive);) {
      Rest = Rest.split(Directive).second.ltrim();
      Files.push_back(Rest.consume_front("\"") ? Rest.split('"').first : "");
    }
  return Files;
}

} // namespace tia
