#include "selector/patch/SourceText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace tia::dead {
namespace {

bool continuesWord(char C) {
  return llvm::isAlnum(C) || C == '_' || C == '$' || !llvm::isASCII(C);
}

class SourceLexer {
public:
  explicit SourceLexer(StringRef Text) : Rest(Text) {
    Result.Lines = linesOf(Text);
    Rest.consume_front(ByteOrderMark);
  }

  SourceText run() {
    while (!Rest.empty())
      if (Rest.front() == '\n')
        endLine();
      else if (Rest.starts_with("\\\n") || Rest.starts_with("\\\r\n"))
        take(Rest.find('\n') + 1);
      else if (llvm::isSpace(Rest.front()))
        Rest = Rest.drop_front();
      else
        add(take(sizeOfToken()));
    endLine();
    return std::move(Result);
  }

private:
  struct Conditional {
    uint32_t OuterBranch = 0;
    /// Each branch starts with the same brackets open.
    std::vector<uint32_t> Brackets;
  };

  Token take(size_t Size) {
    Token Taken{Rest.take_front(Size), {Line, Line}, NoIndex, Branch};
    Rest = Rest.substr(Size);
    Taken.Lines.Last = Line += Taken.Text.count('\n');
    return Taken;
  }

  size_t sizeThrough(StringRef Closing, size_t From) const {
    size_t At = Rest.find(Closing, From);
    return At == StringRef::npos ? Rest.size() : At + Closing.size();
  }

  /// Prose in an `#if 0` may leave a quote open: it ends with the line.
  size_t sizeOnLine(char Closing) const {
    size_t Size = 1;
    while (Size < Rest.size() && Rest[Size] != '\n') {
      char C = Rest[Size++];
      if (C == Closing)
        break;
      if (StringRef Next = Rest.substr(Size); C == '\\')
        Size += Next.starts_with("\r\n")                    ? 2
                : Closing != '\n' || Next.starts_with("\n") ? 1
                                                            : 0;
    }
    return Size;
  }

  size_t sizeOfToken() const {
    char First = Rest.front();
    if (Rest.starts_with("//"))
      return sizeOnLine('\n');
    if (Rest.starts_with("/*"))
      return sizeThrough("*/", 2);
    if (First == '"' || First == '\'')
      return sizeOnLine(First);
    if (First == '<' && Open && Open->Name.starts_with("include"))
      return sizeOnLine('>');
    if (!continuesWord(First))
      return Rest.starts_with("::") || Rest.starts_with("->") ? 2 : 1;
    StringRef Word = Rest.take_while([&](char C) {
      return continuesWord(C) || (C == '\'' && llvm::isDigit(First));
    });
    constexpr size_t LongestDelimiter = 16;
    StringRef Quote = Rest.substr(Word.size(), LongestDelimiter + 2);
    if (Quote.consume_front("\"") && Quote.contains('(') &&
        llvm::is_contained({"R", "LR", "uR", "UR", "u8R"}, Word))
      return sizeThrough((")" + Quote.split('(').first + "\"").str(),
                         Word.size() + 1);
    return Word.size();
  }

  void add(const Token &Next) {
    if (Next.Text.starts_with("//") || Next.Text.starts_with("/*")) {
      if (!Open)
        Result.Comments.push_back(Next);
    } else if (Open && Open->Name.empty()) {
      Open->Name = Next.Text;
    } else if (Open) {
      Open->Operands.push_back(Next);
    } else if (Next.is("#")) {
      Open = Directive{Next.Lines};
    } else {
      matchBracket(Next);
      Result.Code.push_back(Next);
    }
  }

  void matchBracket(const Token &Next) {
    auto Index = static_cast<uint32_t>(Result.Code.size());
    if (Next.isAny({"(", "[", "{"})) {
      Brackets.push_back(Index);
    } else if (!Brackets.empty() && Next.isAny({")", "]", "}"})) {
      Token &Opener = Result.Code[Brackets.back()];
      if (Opener.is(Next.is(")") ? "(" : Next.is("]") ? "[" : "{")) {
        Opener.Closer = Index;
        Brackets.pop_back();
      }
    }
  }

  void endLine() {
    if (Open) {
      Open->Lines.Last = Line;
      followConditional(*Open);
      Result.Directives.push_back(std::move(*Open));
      Open.reset();
    }
    take(1);
  }

  uint32_t branchAfter(const Directive &Next) {
    std::string Key = (Twine(Branch) + Next.Name).str();
    for (const Token &T : Next.Operands)
      Key.append(" ").append(T.Text);
    return Branches.try_emplace(Key, Branches.size() + 1).first->second;
  }

  void followConditional(const Directive &Next) {
    if (Next.opensConditional()) {
      Conditionals.push_back({Branch, Brackets});
      Branch = branchAfter(Next);
    } else if (!Conditionals.empty() && Next.startsNextBranch()) {
      Brackets = Conditionals.back().Brackets;
      Branch = branchAfter(Next);
    } else if (!Conditionals.empty() && Next.Name == "endif") {
      Branch = Conditionals.back().OuterBranch;
      Conditionals.pop_back();
    }
  }

  StringRef Rest;
  SourceText Result;
  uint32_t Line = 1;
  uint32_t Branch = 0;
  llvm::StringMap<uint32_t> Branches;
  /// The directive on this line.
  std::optional<Directive> Open;
  std::vector<uint32_t> Brackets;
  std::vector<Conditional> Conditionals;
};

} // namespace

bool Token::isWord() const {
  return !Text.empty() && continuesWord(Text.front()) &&
         !llvm::isDigit(Text.front()) && Text.back() != '"';
}

StringRef Directive::includedName() const {
  if (!Name.starts_with("include") || Operands.size() != 1 ||
      Operands.front().isWord() || Operands.front().Text.size() < 2)
    return "";
  return Operands.front().Text;
}

const Token &SourceText::at(size_t Index) const {
  static const Token Nothing;
  return Index < Code.size() ? Code[Index] : Nothing;
}

uint32_t SourceText::after(uint32_t Index) const {
  return (at(Index).Closer == NoIndex ? Index : at(Index).Closer) + 1;
}

uint32_t SourceText::firstFrom(uint32_t Line) const {
  return llvm::partition_point(
             Code, [&](const Token &T) { return T.Lines.First < Line; }) -
         Code.begin();
}

bool SourceText::isBlank(uint32_t Line) const {
  StringRef Text = Lines[Line - 1];
  Text.consume_front(ByteOrderMark);
  // After a backslash, an empty line is the end of a macro.
  return Text.trim().empty() &&
         (Line == 1 || !Lines[Line - 2].rtrim().ends_with("\\"));
}

SourceText lexSource(StringRef Text) { return SourceLexer(Text).run(); }

std::vector<StringRef> linesOf(StringRef Text) {
  std::vector<StringRef> Lines;
  for (; !Text.empty(); Text = Text.substr(Lines.back().size()))
    Lines.push_back(
        Text.take_front(std::min(Text.find('\n'), Text.size()) + 1));
  return Lines;
}

bool saysAnyOf(StringRef Comment, StringRef Phrases) {
  return llvm::any_of(llvm::split(Phrases, ','), [&](StringRef Phrase) {
    return Comment.contains_insensitive(Phrase);
  });
}

} // namespace tia::dead
