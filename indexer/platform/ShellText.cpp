#include "indexer/platform/ShellText.h"
#include "support/Strings.h"
#include "llvm/ADT/StringExtras.h"

namespace tia {

/// Of the character, escape, quotation or expansion with which Text starts.
/// Context is the character that will close what holds it.
static size_t pieceLength(StringRef Text, char Context,
                          std::vector<StringRef> &Substitutions,
                          unsigned Depth = 0) {
  constexpr unsigned Deepest = 100;
  if (Text[0] == '\\' || Depth > Deepest)
    return Depth > Deepest ? Text.size() : std::min<size_t>(2, Text.size());
  if (Text[0] == '\'' && Context != '"')
    return std::min(Text.find('\'', 1), Text.size() - 1) + 1;
  char Close = 0;
  if (Text[0] == '"' || Text[0] == '`')
    Close = Text[0];
  else if (Text.starts_with("$(") || (Text[0] == '(' && Context == ')'))
    Close = ')';
  else if (Text.starts_with("${"))
    Close = '}';
  else
    return 1;
  size_t Start = Text[0] == '$' ? 2 : 1, End = Start;
  while (End < Text.size() && Text[End] != Close)
    End += pieceLength(Text.substr(End), Close, Substitutions, Depth + 1);
  if (Close == ')' || Close == '`')
    Substitutions.push_back(Text.slice(Start, End));
  return std::min(End + 1, Text.size());
}

std::vector<ShellCommand> shellCommands(StringRef Text) {
  std::vector<ShellCommand> Commands(1);
  std::vector<StringRef> Unused;
  while (!(Text = Text.ltrim(" \t")).empty()) {
    size_t Length = 0;
    if (Text.starts_with("\\\n")) {
      Length = 2;
    } else if (Text[0] == '#') {
      Length = Text.find('\n');
    } else if (StringRef(";&|()\n").contains(Text[0])) {
      Length = 1 + llvm::is_contained({";;", "&&", "||"}, Text.take_front(2));
      Commands.back().End = Text.take_front(Length);
      Commands.emplace_back();
    } else {
      while (Length < Text.size() &&
             (!StringRef(" \t;&|()\n").contains(Text[Length]) ||
              Text.substr(Length - 1).starts_with(">&")))
        Length += pieceLength(Text.substr(Length), 0, Unused);
      Commands.back().Words.push_back(Text.take_front(Length));
    }
    Text = Text.substr(Length);
  }
  return Commands;
}

std::vector<StringRef> substitutionsIn(StringRef Word) {
  std::vector<StringRef> Found;
  while (!Word.empty())
    Word = Word.substr(pieceLength(Word, 0, Found));
  return Found;
}

std::optional<std::string> literalWord(StringRef Word) {
  std::string Text;
  for (char Quote = 0; !Word.empty(); Word = Word.substr(1)) {
    char C = Word[0];
    if (Quote ? C == Quote : C == '"' || C == '\'') {
      Quote = Quote ? '\0' : C;
    } else if (Quote != '\'' && C == '\\' && Word.size() > 1 &&
               (!Quote || StringRef("$`\"\\\n").contains(Word[1]))) {
      if (Word = Word.substr(1); Word[0] != '\n')
        Text += Word[0];
    } else if (Quote != '\'' &&
               StringRef(Quote ? "$`" : "$`*?<>").contains(C)) {
      return std::nullopt;
    } else {
      Text += C;
    }
  }
  return Text;
}

bool isAssignment(StringRef Word) {
  StringRef Name =
      Word.take_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
  return !Name.empty() && Word.substr(Name.size()).starts_with("=");
}

std::string inSingleQuotes(StringRef Text) {
  return "'" + replaceAll(Text, "'", "'\\''") + "'";
}

} // namespace tia
