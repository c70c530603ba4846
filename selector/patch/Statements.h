// Splits a file into its declarations, by brackets and semicolons alone. Odd
// code may be split wrongly, so nothing is cut unless the compiler's lines
// agree.
#ifndef TIA_SELECTOR_PATCH_STATEMENTS_H
#define TIA_SELECTOR_PATCH_STATEMENTS_H

#include "selector/patch/Macros.h"

namespace tia::dead {

enum class StatementKind : uint8_t {
  /// It holds no other statement. A function's body is not split.
  Simple,
  Class,
  /// Also `extern "C" {}`.
  Namespace,
  /// Such as `private:`.
  Label,
  /// A macro that needs no semicolon.
  Macro
};

struct Statement {
  StatementKind Kind = StatementKind::Simple;
  /// Indices into SourceText::Code. End is one past its last token.
  uint32_t Begin = 0;
  uint32_t End = 0;
  /// Its first `{` outside other brackets.
  uint32_t Body = NoIndex;
  /// The statement around it.
  uint32_t Parent = NoIndex;
  /// Set for a member.
  bool IsPrivate = false;
  /// It is an unnamed namespace, or lies in one.
  bool IsUnnamed = false;
};

/// In the order of their beginnings.
std::vector<Statement> splitStatements(const SourceText &Text, Macros &Known);

/// The innermost one around this token, or NoIndex.
uint32_t statementAround(ArrayRef<Statement> Statements, uint32_t Index);

/// What a statement declares, as far as its tokens tell.
struct Declarators {
  /// Indices into SourceText::Code.
  llvm::SmallVector<uint32_t, 1> Names;
  /// Its tokens before the first name, less what brackets enclose.
  llvm::SmallVector<StringRef> Specifiers;
  bool IsFunction = false;

  bool has(StringRef Word) const {
    return llvm::is_contained(Specifiers, Word);
  }
};
Declarators declaratorsOf(const SourceText &Text, const Statement &Next);

} // namespace tia::dead

#endif
