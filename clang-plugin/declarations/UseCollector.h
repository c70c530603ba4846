// Works out which entity uses what, from the text of the project's files.
//
// Every identifier counts as a use of whatever has that name, unless the AST
// says what it means. So a construct that the AST walk does not know, or that
// the preprocessor took away, can keep too much alive but never too little.
#ifndef TIA_CLANG_PLUGIN_DECLARATIONS_USECOLLECTOR_H
#define TIA_CLANG_PLUGIN_DECLARATIONS_USECOLLECTOR_H

#include "indexer/record/Declarations.h"
#include "llvm/ADT/StringMap.h"

namespace tia::dead {

constexpr uint32_t NoEntity = UINT32_MAX;

/// The text of one declaration, by byte offsets.
struct Span {
  uint32_t Begin = 0;
  uint32_t Name = 0;
  uint32_t End = 0;
  uint32_t Owner = 0;
};

/// A place whose meaning the AST knows.
struct Mention {
  uint32_t Offset = 0;
  /// NoEntity if the word means no entity, or declares one.
  uint32_t Target = NoEntity;
  /// What is written there, unless a macro is.
  StringRef Word;
};

struct FileOutline {
  std::vector<Span> Spans;
  std::vector<Mention> Mentions;
  /// The compiler was told that it is a system header, as with `-isystem`.
  bool IsSkipped = false;
  /// It declares something that is no entity, and lies in none.
  bool HasLooseCode = false;
};

class UseCollector {
public:
  explicit UseCollector(Declarations &Result) : Result(Result) {}

  uint32_t indexOf(StringRef Word);
  void addFile(uint32_t File, StringRef Text, FileOutline &Outline);
  /// For text that is in no file.
  void addLooseText(StringRef Text);
  /// Drops repeated uses, and tells the uses in sight from the hidden ones.
  void finish();

private:
  void addWord(StringRef Word, uint32_t Owner);
  Uses &usesOf(uint32_t Owner);

  struct WordState {
    uint32_t Index = 0;
    /// Saves most of the repeats.
    uint32_t LastUser = NoEntity - 1;
    bool IsKeyword = false;
  };
  WordState &stateOf(StringRef Word);

  Declarations &Result;
  llvm::StringMap<WordState> Words;
};

} // namespace tia::dead

#endif
