#include "indexer/record/Words.h"
#include <array>

namespace tia::dead {
namespace {

constexpr auto WordBytes = [] {
  std::array<bool, 256> Table{};
  for (int C = 0; C < 256; ++C)
    Table[C] = (C >= 'a' && C <= 'z') || (C >= 'A' && C <= 'Z') ||
               (C >= '0' && C <= '9') || C == '_' || C == '$' || C >= 0x80;
  return Table;
}();

bool isWordByte(char C) { return WordBytes[static_cast<unsigned char>(C)]; }

class WordScanner {
public:
  WordScanner(StringRef Text,
              llvm::function_ref<void(StringRef, WordPlace)> Visit)
      : At(Text.begin()), End(Text.end()), Visit(Visit) {}

  TextSummary run() {
    if (rest().starts_with("\ufeff"))
      At += 3;
    while (At < End) {
      char C = *At++;
      if (C == ' ')
        continue;
      if (isWordByte(C))
        readWord(At - 1);
      else if (C == '\n')
        Place = WordPlace::Code, IsDirective = false;
      else if (C == '/' && next() == '/')
        skipLine();
      else if (C == '/' && next() == '*')
        ++At, skipPast("*/");
      else if (C == '"' || C == '\'')
        skipLiteral(C);
      else if (C == '\\')
        skipLineEnd();
      else if (C == '#')
        IsDirective = Place == WordPlace::Code;
    }
    return Summary;
  }

private:
  StringRef rest() const { return {At, static_cast<size_t>(End - At)}; }
  char next() const { return At < End ? *At : '\0'; }

  void skipPast(StringRef Closing) {
    size_t Found = rest().find(Closing);
    At = Found == StringRef::npos ? End : At + Found + Closing.size();
  }

  void skipLineEnd() {
    At += next() == '\r';
    At += next() == '\n';
  }

  /// Stops before the line's end. A spliced line is taken for code, which can
  /// only add words.
  void skipLine() { At += std::min(rest().find('\n'), rest().size()); }

  /// Prose in an `#if 0` may leave a quote open: it ends with the line.
  void skipLiteral(char Quote) {
    while (At < End && *At != '\n') {
      char C = *At++;
      if (C == Quote)
        return;
      if (C == '\\' && (next() == '\r' || next() == '\n'))
        skipLineEnd();
      else if (C == '\\' && At < End)
        ++At;
    }
  }

  void readWord(const char *Start) {
    bool IsNumber = *Start >= '0' && *Start <= '9';
    while (At < End && (isWordByte(*At) || (IsNumber && *At == '\'')))
      ++At;
    StringRef Word(Start, At - Start);
    if (IsNumber)
      return;
    if (std::exchange(IsDirective, false))
      return readDirective(Word);
    if (next() == '"' && (Word == "R" || Word == "LR" || Word == "uR" ||
                          Word == "UR" || Word == "u8R")) {
      constexpr size_t LongestDelimiter = 16;
      size_t Open = rest().take_front(LongestDelimiter + 2).find('(');
      if (Open != StringRef::npos)
        return skipPast((")" + rest().slice(1, Open) + "\"").str());
    }
    Summary.Words = Summary.Words * 31 + hashOf(Word);
    Visit(Word, Place);
  }

  void readDirective(StringRef Word) {
    auto Operand = [&] { return rest().split('\n').first.trim(); };
    if (Word == "define") {
      Place = WordPlace::MacroDefinition;
      Summary.IsPlain &= !Guard.empty() && Operand() == Guard;
    } else if (Word == "ifndef" && Summary.Words == 0) {
      Guard = Operand();
    } else if (Word.starts_with("if") || Word.starts_with("el")) {
      Summary.IsPlain = false;
    } else if (Word == "include") {
      Summary.HasIncludes = true;
      if (Operand().starts_with("<"))
        At += std::min(rest().find_first_of(">\n"), rest().size());
    }
  }

  const char *At;
  const char *End;
  llvm::function_ref<void(StringRef, WordPlace)> Visit;
  TextSummary Summary;
  WordPlace Place = WordPlace::Code;
  /// The next word follows a `#`.
  bool IsDirective = false;
  /// The macro that the file tests before all else.
  StringRef Guard;
};

} // namespace

TextSummary scanWords(StringRef Text,
                      llvm::function_ref<void(StringRef, WordPlace)> Visit) {
  return WordScanner(Text, Visit).run();
}

} // namespace tia::dead
