#include "selector/patch/SureUses.h"

namespace tia::dead {

static bool mayEndType(const Token &T) {
  return T.isWord() &&
         !T.isAny({"return", "else", "do", "case", "delete", "throw", "and",
                   "or", "not", "co_return", "co_yield", "co_await"});
}

/// Whether the word at I names a new parameter or local variable.
static bool declaresLocal(const SourceText &Text, uint32_t I, bool IsInHead) {
  const Token &Next = Text.at(I + 1);
  if (mayEndType(Text.at(I - 1)))
    return true;
  uint32_t Type = I - 1;
  while (Text.at(Type).isAny({"*", "&"}))
    --Type;
  if (!Text.at(Type).is(">") && !mayEndType(Text.at(Type)))
    return false;
  // `a * b` is mostly a product.
  return IsInHead
             ? Next.isAny({",", ")", "=", "["})
             : (Next.is("=") && !Text.at(I + 2).is("=")) ||
                   (Next.isAny({";", ":"}) &&
                    Text.at(Type - 1).isAny({";", "{", "}", "(", "const"}));
}

bool SureUses::hidesArguments(const Token &Word) {
  const Expansion *Macro = Known.find(Word.Text);
  return (Macro && Macro->DropsArguments) ||
         llvm::any_of(ArrayRef<StringRef>{"assert", "sizeof", "decltype",
                                          "noexcept", "typeof", "__typeof__"},
                      [&](StringRef Hider) {
                        return Word.is(Hider) ||
                               (Macro && Macro->Tokens.contains(Hider));
                      });
}

void SureUses::add(const SourceText &Text, const Statement &User,
                   uint32_t Always) {
  Declarators Own = declaratorsOf(Text, User);
  llvm::DenseSet<StringRef> Shadowed;
  for (uint32_t Name : Own.Names)
    Shadowed.insert(Text.at(Name).Text);
  for (uint32_t I = User.Begin + 1; I < User.End; ++I)
    if (Text.at(I).isWord() &&
        declaresLocal(Text, I, Own.IsFunction && I < User.Body))
      Shadowed.insert(Text.at(I).Text);

  uint32_t NextOutermost = User.Begin;
  for (uint32_t I = User.Begin; I < User.End; ++I) {
    const Token &T = Text.at(I), &Before = Text.at(I - 1);
    bool IsOutermost = I >= NextOutermost;
    if (IsOutermost)
      NextOutermost = Text.after(I);
    if (!T.isWord())
      continue;
    if (hidesArguments(T)) {
      if (T.is("sizeof") || Text.at(I + 1).is("("))
        I = Text.after(I + 1) - 1;
      continue;
    }
    // As in `Box() : Size(0) {}`, which is no use of Size.
    bool IsInitialised = IsOutermost && Own.IsFunction &&
                         Before.isAny({":", ","}) &&
                         Text.at(I + 1).isAny({"(", "{"});
    bool IsOwnMember = Before.is("->") && Text.at(I - 2).is("this");
    if (!IsOwnMember && (IsInitialised || Shadowed.contains(T.Text) ||
                         Before.isAny({".", "->"}) || Text.at(I - 2).is("std")))
      continue;
    uint32_t Branch = T.Branch == Always ? 0 : T.Branch;
    Words.insert({T.Text, Branch});
    if (const Expansion *Macro = Known.find(T.Text))
      for (StringRef Word : Macro->Tokens.keys())
        Words.insert({Word, Branch});
  }
}

} // namespace tia::dead
