// What the project's macros may expand to, under any of their definitions.
#ifndef TIA_SELECTOR_PATCH_MACROS_H
#define TIA_SELECTOR_PATCH_MACROS_H

#include "selector/patch/SourceText.h"
#include "llvm/ADT/StringSet.h"

namespace tia::dead {

struct Expansion {
  /// Every token, also those of the macros that it uses.
  llvm::StringSet<> Tokens;
  /// As `#define TRACE(call)` does.
  bool DropsArguments = false;
};

class Macros {
public:
  void learn(const SourceText &Text);
  /// Null unless the project defines it. Ask only once all is learnt.
  const Expansion *find(StringRef Name);
  /// Whether it may open, close or make whole declarations.
  bool isStructural(StringRef Name);

private:
  llvm::StringMap<Expansion> Written;
  llvm::StringMap<Expansion> Expanded;
};

/// As `GUARDED_BY` and `__attribute__` do.
bool looksLikeMacro(const Token &Word);

} // namespace tia::dead

#endif
