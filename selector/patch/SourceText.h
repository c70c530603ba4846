// A C or C++ file as it is written: every branch, and no macro expanded.
// Records give only the lines of a declaration, which is too little to cut by.
#ifndef TIA_SELECTOR_PATCH_SOURCETEXT_H
#define TIA_SELECTOR_PATCH_SOURCETEXT_H

#include "support/Basics.h"
#include "llvm/ADT/STLExtras.h"

namespace tia::dead {

constexpr uint32_t NoIndex = UINT32_MAX;
constexpr llvm::StringLiteral ByteOrderMark = "\ufeff";

/// Both ends are included, and count from 1.
struct LineRange {
  uint32_t First = 0;
  uint32_t Last = 0;
};

/// A word, a literal, a comment, `::`, `->`, or any other single character.
struct Token {
  StringRef Text;
  LineRange Lines;
  /// For an opening bracket, the index of the one that closes it.
  uint32_t Closer = NoIndex;
  /// The same for tokens under the same conditions of `#if`. 0 under none.
  uint32_t Branch = 0;

  bool isWord() const;
  bool is(StringRef Other) const { return Text == Other; }
  bool isAny(std::initializer_list<StringRef> Texts) const {
    return llvm::is_contained(Texts, Text);
  }
};

struct Directive {
  LineRange Lines;
  /// For example "include".
  StringRef Name;
  std::vector<Token> Operands;

  bool opensConditional() const { return Name.starts_with("if"); }
  bool startsNextBranch() const { return Name.starts_with("el"); }
  /// For example `"a/b.h"` or `<a/b.h>`. Empty unless it includes such a name.
  StringRef includedName() const;
};

/// It points into the text that it was made from.
struct SourceText {
  /// Line N is Lines[N - 1], with its end.
  std::vector<StringRef> Lines;
  std::vector<Token> Code;
  /// But for those inside a directive.
  std::vector<Token> Comments;
  std::vector<Directive> Directives;

  /// An empty token outside Code, so that callers may look around freely.
  const Token &at(size_t Index) const;
  /// The index after this token, or after the brackets that it opens.
  uint32_t after(uint32_t Index) const;
  /// The index of the first token of Code that starts on Line or later.
  uint32_t firstFrom(uint32_t Line) const;
  bool isBlank(uint32_t Line) const;
};

SourceText lexSource(StringRef Text);
/// Each with its end, if it has one.
std::vector<StringRef> linesOf(StringRef Text);
/// Commas part the phrases, and case does not count.
bool saysAnyOf(StringRef Comment, StringRef Phrases);

/// Those of the sorted Items that touch Lines.
template <class Item>
ArrayRef<Item> itemsOn(const std::vector<Item> &Items, LineRange Lines) {
  auto Begin = llvm::partition_point(
      Items, [&](const Item &Next) { return Next.Lines.Last < Lines.First; });
  auto End = std::partition_point(Begin, Items.end(), [&](const Item &Next) {
    return Next.Lines.First <= Lines.Last;
  });
  return ArrayRef(Items).slice(Begin - Items.begin(), End - Begin);
}

} // namespace tia::dead

#endif
