#include "selector/patch/CMakeScript.h"
#include "selector/patch/SourceText.h"
#include "llvm/ADT/StringExtras.h"

namespace tia::dead {

/// Of `[==[ ... ]==]` at the start of Text, or 0.
static size_t sizeOfBrackets(StringRef Text) {
  StringRef Level = Text.substr(1).take_while([](char C) { return C == '='; });
  if (!Text.starts_with("[") || !Text.substr(1 + Level.size()).starts_with("["))
    return 0;
  return std::min(Text.find(("]" + Level + "]").str()), Text.size()) +
         Level.size() + 2;
}

static size_t sizeOfCMakeWord(StringRef Text) {
  if (size_t Size = sizeOfBrackets(Text))
    return Size;
  size_t Size = 0;
  for (bool IsQuoted = false; Size < Text.size(); ++Size) {
    char C = Text[Size];
    if (!IsQuoted && (llvm::isSpace(C) || StringRef("()#").contains(C)))
      break;
    IsQuoted ^= C == '"';
    Size += C == '\\';
  }
  return std::max<size_t>(Size, 1);
}

std::vector<CMakeCall> readCMakeCalls(StringRef Script) {
  std::vector<CMakeCall> Calls;
  Script.consume_front(ByteOrderMark);
  for (int Depth = 0; !(Script = Script.ltrim()).empty();) {
    if (Script.consume_front("#")) {
      size_t Size = sizeOfBrackets(Script);
      Script = Script.substr(Size ? Size : Script.find('\n'));
      continue;
    }
    StringRef Word = Script.take_front(sizeOfCMakeWord(Script));
    Script = Script.substr(Word.size());
    if (Word == "(" || Word == ")")
      Depth += Word == "(" ? 1 : -1;
    else if (Depth <= 0 || Calls.empty())
      Calls.push_back({Word.lower()});
    else
      Calls.back().Arguments.push_back(Word);
  }
  return Calls;
}

std::string withoutArgument(StringRef Line, StringRef Argument) {
  StringRef Before = Line.take_front(Argument.begin() - Line.begin());
  StringRef After = Line.substr(Before.size() + Argument.size());
  StringRef Next = After.ltrim();
  if (!Before.trim().empty())
    return (Before.rtrim(" \t") + After).str();
  if (Next.empty() || (Next.starts_with("#") && !Next.starts_with("#[")))
    return "";
  return (Before + Next).str();
}

} // namespace tia::dead
