// Finds the identifiers in C or C++ text without preprocessing it. `tia` needs
// this too and never loads Clang, so Clang's lexer cannot serve.
#ifndef TIA_INDEXER_RECORD_WORDS_H
#define TIA_INDEXER_RECORD_WORDS_H

#include "support/Basics.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace tia::dead {

struct TextSummary {
  /// Of all identifiers in order, so an edit to a comment leaves it alone.
  Hash Words = 0;
  /// It has no macro and no conditional, but for an include guard.
  bool IsPlain = true;
  bool HasIncludes = false;
};

enum class WordPlace : uint8_t { Code, MacroDefinition };

/// Visit gets parts of Text. Comments, literals and `#include` give none.
TextSummary scanWords(StringRef Text,
                      llvm::function_ref<void(StringRef, WordPlace)> Visit);

} // namespace tia::dead

#endif
