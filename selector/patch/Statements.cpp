#include "selector/patch/Statements.h"

namespace tia::dead {
namespace {

/// Parentheses after it hold no parameters.
bool isSpecifierCall(const Token &Word) {
  return looksLikeMacro(Word) ||
         Word.isAny({"alignas", "_Alignas", "decltype", "typeof", "requires"});
}

/// Like SourceText::after, but it also skips `<...>`.
uint32_t afterAngles(const SourceText &Text, uint32_t Index, uint32_t End) {
  if (!Text.at(Index).is("<") || Text.at(Index - 1).is("operator"))
    return Text.after(Index);
  int Depth = 0;
  for (uint32_t I = Index; I < End && !Text.at(I).is(";"); I = Text.after(I))
    if ((Depth += Text.at(I).is("<") - Text.at(I).is(">")) == 0)
      return I + 1;
  return Index + 1;
}

/// Whether the word before I can be the name of a variable.
bool endsDeclarator(const SourceText &Text, uint32_t I) {
  if (Text.at(I).is("["))
    return !Text.at(I + 1).is("[");
  // As in `int Count GUARDED_BY(Mutex);`.
  if (looksLikeMacro(Text.at(I)) && Text.at(I + 1).is("("))
    I = Text.after(I + 1);
  return Text.at(I).isAny({",", ";", "=", "{", ":"});
}

class StatementSplitter {
public:
  StatementSplitter(const SourceText &Text, Macros &Known)
      : Text(Text), Known(Known) {}

  std::vector<Statement> run() {
    std::vector<Scope> Open = {{0, static_cast<uint32_t>(Text.Code.size())}};
    while (!Open.empty()) {
      Scope &Around = Open.back();
      if (Around.Next >= Around.End) {
        Open.pop_back();
        continue;
      }
      Statement Found = read(Around.Next, Around.End);
      Around.Next = Found.End;
      if (Found.Kind == StatementKind::Label)
        Around.IsPrivate = Text.at(Found.Begin).is("private");
      Found.Parent = Around.Owner;
      Found.IsPrivate = Around.IsPrivate;
      Found.IsUnnamed |=
          Around.Owner != NoIndex && Result[Around.Owner].IsUnnamed;
      if (Found.Kind == StatementKind::Class ||
          Found.Kind == StatementKind::Namespace)
        Open.push_back({Found.Body + 1, Text.at(Found.Body).Closer,
                        static_cast<uint32_t>(Result.size()),
                        keyOf(Found) == "class"});
      Result.push_back(Found);
    }
    return std::move(Result);
  }

private:
  struct Scope {
    uint32_t Next = 0;
    uint32_t End = 0;
    uint32_t Owner = NoIndex;
    bool IsPrivate = false;
  };

  /// 0 unless a label starts there.
  uint32_t sizeOfLabel(uint32_t I) const {
    if (!Text.at(I).isAny(
            {"public", "protected", "private", "signals", "Q_SIGNALS"}))
      return 0;
    uint32_t Size = Text.at(I + 1).isAny({"slots", "Q_SLOTS"}) ? 3 : 2;
    return Text.at(I + Size - 1).is(":") ? Size : 0;
  }

  /// The keyword that says what its body is. Empty for a function's or an
  /// initialiser's.
  StringRef keyOf(const Statement &Found) const {
    if (Text.at(Found.Body - 2).is("extern"))
      return "namespace";
    StringRef Key;
    for (uint32_t I = Found.Begin; I < Found.Body;
         I = afterAngles(Text, I, Found.Body)) {
      const Token &T = Text.at(I);
      if (T.is("namespace"))
        return T.Text;
      if (Key.empty() && T.isAny({"class", "struct", "union", "enum"}))
        Key = T.Text;
      else if (!Key.empty() && T.is(":"))
        break;
      else if (!Key.empty() &&
               (T.is("=") || (T.is("(") && !isSpecifierCall(Text.at(I - 1)))))
        return "";
    }
    return Key;
  }

  /// What follows the `}` in `int a{1}, b;` or `A() : a{1} {}` does not.
  static bool mayBegin(const Token &T) {
    return (T.isWord() && !T.is("catch")) || T.isAny({"~", "[", "::"});
  }

  Statement read(uint32_t Begin, uint32_t End) {
    if (uint32_t Size = sizeOfLabel(Begin))
      return {StatementKind::Label, Begin, Begin + Size};
    if (Known.isStructural(Text.at(Begin).Text)) {
      uint32_t Next =
          Text.at(Begin + 1).is("(") ? Text.after(Begin + 1) : Begin + 1;
      if (!Text.at(Next).isAny({"{", ";"}))
        return {StatementKind::Macro, Begin, Next};
    }
    Statement Found{StatementKind::Simple, Begin, Begin};
    StringRef Key;
    while (Found.End < End && !sizeOfLabel(Found.End)) {
      uint32_t I = std::exchange(Found.End, Text.after(Found.End));
      if (Text.at(I).is(";"))
        break;
      if (!Text.at(I).is("{") || Text.at(I).Closer == NoIndex)
        continue;
      if (Found.Body == NoIndex) {
        Found.Body = I;
        Key = keyOf(Found);
      }
      if (Key == "namespace" || (Key.empty() && mayBegin(Text.at(Found.End))))
        break;
    }
    if (Key == "namespace")
      Found.Kind = StatementKind::Namespace;
    else if (!Key.empty() && Key != "enum")
      Found.Kind = StatementKind::Class;
    Found.IsUnnamed = Text.at(Found.Body - 1).is("namespace");
    return Found;
  }

  const SourceText &Text;
  Macros &Known;
  std::vector<Statement> Result;
};

} // namespace

std::vector<Statement> splitStatements(const SourceText &Text, Macros &Known) {
  return StatementSplitter(Text, Known).run();
}

uint32_t statementAround(ArrayRef<Statement> Statements, uint32_t Index) {
  const Statement *After = llvm::partition_point(
      Statements, [&](const Statement &S) { return S.Begin <= Index; });
  auto Found = static_cast<uint32_t>(After - Statements.begin() - 1);
  while (Found != NoIndex && Statements[Found].End <= Index)
    Found = Statements[Found].Parent;
  return Found;
}

Declarators declaratorsOf(const SourceText &Text, const Statement &Next) {
  Declarators Found;
  if (Next.Kind == StatementKind::Label)
    return Found;
  // After a name, up to the next comma.
  bool IsDone = false;
  for (uint32_t I = Next.Begin; I < Next.End;
       I = afterAngles(Text, I, Next.End)) {
    const Token &T = Text.at(I), &Following = Text.at(I + 1);
    IsDone &= !T.is(",");
    if (IsDone)
      continue;
    uint32_t Name = NoIndex;
    if (T.is("(") && Following.isAny({"*", "&"}) &&
        !isSpecifierCall(Text.at(I - 1))) {
      // As in `void (*const Table[])(int)`.
      for (Name = I + 1; Text.at(Name).isAny({"*", "&", "const"});)
        ++Name;
    } else if (T.is("operator") ||
               (T.isWord() && Following.is("(") && !isSpecifierCall(T) &&
                !Text.at(I + 2).isAny({"*", "&"}))) {
      Found.IsFunction = Found.Names.empty();
      Name = I;
    } else if (T.isWord() &&
               (Next.Kind != StatementKind::Class || I > Next.Body) &&
               endsDeclarator(Text, I + 1)) {
      Name = I;
    }
    if ((IsDone = Name != NoIndex))
      Found.Names.push_back(Name);
    else if (Found.Names.empty())
      Found.Specifiers.push_back(T.Text);
    if (Found.IsFunction)
      break;
  }
  return Found;
}

} // namespace tia::dead
