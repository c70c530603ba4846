#include "selector/patch/Macros.h"
#include "llvm/ADT/StringExtras.h"

namespace tia::dead {

void Macros::learn(const SourceText &Text) {
  for (const Directive &Next : Text.Directives) {
    ArrayRef<Token> Body = Next.Operands;
    if (Next.Name != "define" || Body.empty())
      continue;
    StringRef Name = Body.front().Text;
    Body = Body.drop_front();
    ArrayRef<Token> Parameters;
    if (!Body.empty() && Body.front().is("(") &&
        Body.front().Text.begin() == Name.end()) {
      Parameters = Body.take_until([](const Token &T) { return T.is(")"); });
      Body = Body.drop_front(std::min(Parameters.size() + 1, Body.size()));
    }
    llvm::StringSet<> Tokens;
    for (const Token &T : Body)
      Tokens.insert(T.Text);
    Expansion &Known = Written[Name];
    for (const Token &T : Parameters)
      if (T.isWord() || T.is("."))
        Known.DropsArguments |=
            !Tokens.contains(T.is(".") ? "__VA_ARGS__" : T.Text);
    for (StringRef Word : Tokens.keys())
      Known.Tokens.insert(Word);
  }
}

const Expansion *Macros::find(StringRef Name) {
  if (!Written.contains(Name))
    return nullptr;
  auto [Known, IsNew] = Expanded.try_emplace(Name);
  Expansion &All = Known->second;
  std::vector<StringRef> Work(IsNew, Name);
  while (!Work.empty()) {
    auto Next = Written.find(Work.back());
    Work.pop_back();
    if (Next == Written.end())
      continue;
    All.DropsArguments |= Next->second.DropsArguments;
    for (StringRef Word : Next->second.Tokens.keys())
      if (All.Tokens.insert(Word).second)
        Work.push_back(Word);
  }
  return &All;
}

bool Macros::isStructural(StringRef Name) {
  const Expansion *Found = find(Name);
  return Name == "_Pragma" ||
         (Found && llvm::any_of(ArrayRef<StringRef>{";", "{", "}", "_Pragma"},
                                [&](StringRef Part) {
                                  return Found->Tokens.contains(Part);
                                }));
}

bool looksLikeMacro(const Token &Word) {
  return Word.isWord() &&
         (Word.Text.starts_with("__") ||
          (Word.Text.size() > 2 && llvm::none_of(Word.Text, llvm::isLower)));
}

} // namespace tia::dead
