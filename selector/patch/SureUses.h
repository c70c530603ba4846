// The words that a statement uses in every build, in a way that silences the
// compiler's warning of unused code. In doubt a word is left out.
#ifndef TIA_SELECTOR_PATCH_SUREUSES_H
#define TIA_SELECTOR_PATCH_SUREUSES_H

#include "selector/patch/Statements.h"
#include "llvm/ADT/DenseSet.h"

namespace tia::dead {

class SureUses {
public:
  explicit SureUses(Macros &Known) : Known(Known) {}

  /// Uses in the branch Always count for every branch.
  void add(const SourceText &Text, const Statement &User, uint32_t Always = 0);
  /// Whether it is used whenever its declaration is compiled.
  bool covers(const Token &Name) const {
    return Words.contains({Name.Text, 0}) ||
           Words.contains({Name.Text, Name.Branch});
  }

private:
  bool hidesArguments(const Token &Word);

  Macros &Known;
  llvm::DenseSet<std::pair<StringRef, uint32_t>> Words;
};

} // namespace tia::dead

#endif
